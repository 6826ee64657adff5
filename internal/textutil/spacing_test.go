package textutil_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func TestEachRunOfWhiteSpaceBecomesOneCharacter(t *testing.T) {
	pieces := []string{" ", " ", "\n", "\t", "\r", "\x00", "!", "à", "\x89", "a", "word", "longer than eight"}
	runs := regexp.MustCompile("[ \t\n]+")
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		var text strings.Builder
		for range random.IntN(20) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		want := runs.ReplaceAllStringFunc(text.String(), func(run string) string {
			if strings.Contains(run, "\n") {
				return "\n"
			}
			return " "
		})
		if got := textutil.SingleSpaced(text.String()); got != want {
			t.Fatalf("%q gives %q, want %q", text.String(), got, want)
		}
	}
}
