package htmltoken

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Markup that is mixed at random seldom stays within one script, comment or value for long.
func TestOddContentGivesTheFullTokenizersTokens(t *testing.T) {
	const references = "&|&|#|x|X|38|0|150|amp|copy|not|in|semi|nvlt|ref|;|;|=|_| |\r"
	const code = "<|<!--|-->|-|--|!|>|<script|<SCRIPT|</script|</style|</|/| |a|\x00"
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ start, pieces, end string }{
		{`<a b="`, references, `">`}, {"<p>", references, "</p>"}, {"<title>", references, "</title>"},
		{"<script>", code, "</script>"}, {"<style>", code, "</style>"}, {"<!--", code, "-->"},
		{"<a ", "b|B|@|.|<|`|[|=|/|\"|'| |é", ">"},
	} {
		pieces := strings.Split(c.pieces, "|")
		for range 3000 {
			page := c.start
			for range random.IntN(8) {
				page += pieces[random.IntN(len(pieces))]
			}
			page += c.end + "<i>"
			got, _ := byOurs(page, false)
			if want := byTheFullTokenizer(page, false); !reflect.DeepEqual(want, got) {
				t.Fatalf("%q (-want +got):\n%s", page, cmp.Diff(want, got))
			}
		}
	}
}
