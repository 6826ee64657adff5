package stemming

import (
	"testing"

	"github.com/blevesearch/snowballstem"
)

func TestNoStemmerWouldChangeANumber(t *testing.T) {
	for language, stem := range stemmers {
		for _, number := range []string{"0", "42", "007", "1234567890123"} {
			env := snowballstem.NewEnv(number)
			stem(env)
			if got := language.Stem(number); got != env.Current() || Join(number) != got {
				t.Errorf("%s in %s: got %q, want %q", number, language, got, env.Current())
			}
		}
	}
}
