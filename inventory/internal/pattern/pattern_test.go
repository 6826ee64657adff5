package pattern

import (
	"iter"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// checkAgainstRegexp returns nil for an expression that is not valid.
func checkAgainstRegexp(t *testing.T, expr string, texts ...string) *Pattern {
	t.Helper()
	reference, invalid := regexp.Compile(expr)
	p, err := Compile(expr, syntax.Perl)
	if invalid != nil {
		if err == nil {
			t.Errorf("%q was accepted", expr)
		}
		return nil
	}
	if err != nil {
		t.Fatalf("%q: %v", expr, err)
	}
	for _, text := range texts {
		want := slices.Concat(reference.FindAllStringSubmatchIndex(text, -1)...)
		for way, matches := range map[string]iter.Seq[[]int]{
			"plain": p.All([]byte(text)), "metered": p.AllMetered([]byte(text), func(int) {}),
			"by reader": func(yield func([]int) bool) {
				p.search([]byte(text), (&meter{pattern: p, read: func(int) {}, spare: len(text) / 2}).find, yield)
			},
			"without the automaton": func(yield func([]int) bool) { p.search([]byte(text), (*regexp.Regexp).FindSubmatchIndex, yield) },
		} {
			if got := slices.Concat(slices.Collect(matches)...); !slices.Equal(got, want) {
				t.Fatalf("%q in %.200q, %s: got %v, want %v", expr, text, way, got, want)
			}
		}
	}
	return p
}

func draw(random *rand.Rand, pieces []string, most int) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestRandomExpressionsMatchAsInRegexp(t *testing.T) {
	operators := strings.Fields(`a b ab k s é 字 \n - . .* [^a] [é-字] \w \s \pL \b \B ^ $ \A \z | | * + ? *? +? {2} {1,3} ( ) ` +
		`(a|ab) (ab|a) (?i) (?m) (?s) (?U) \Q`)
	letters := []string{"a", "a", "b", "A", "k", "\u212a", "ſ", "é", "É", "è", "字", "😀", "\u0080", "\n", " ", "-"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		checkAgainstRegexp(t, draw(random, operators, 7), draw(random, letters, 4), draw(random, letters, 20), draw(random, letters, 150))
	}
}

func TestOnlyAnExpressionWithTooManyStatesIsLeftToRegexp(t *testing.T) {
	text := draw(rand.New(rand.NewPCG(3, 4)), []string{"a", "b", "a", "b", "c"}, 200_000)
	for expr, want := range map[string]bool{`(?i)gtag|GTM-`: false, `\w+@\w+`: false, `ccc.{40}a`: true} {
		if got := checkAgainstRegexp(t, expr, text, "ccc"+text[:100]).tooComplex.Load(); got != want {
			t.Errorf("%q: too complex is %t", expr, got)
		}
	}
}

func FuzzMatchesAreThoseOfRegexp(f *testing.F) {
	f.Add(`(?im)^g-[a-z0-9]+\b|é$`, "G-AB12 É\ng-x")
	f.Fuzz(func(t *testing.T, expr, text string) {
		if utf8.ValidString(text) && len(expr) < 200 {
			checkAgainstRegexp(t, expr, text)
		}
	})
}

func TestASearchWithoutTheAutomatonSkipsToThePrefix(t *testing.T) {
	text := strings.Repeat("Since 1"+strings.Repeat(" ", 5000)+"Since"+strings.Repeat(" ", 5000), 10)
	p, read := checkAgainstRegexp(t, `Since.{0,100}?(\d+)`, text), 0
	p.tooComplex.Store(true)
	if got := slices.Collect(p.AllMetered([]byte(text), func(n int) { read += n })); len(got) != 10 || read > len(text)/10 {
		t.Errorf("got %d matches from %d characters", len(got), read)
	}
}
