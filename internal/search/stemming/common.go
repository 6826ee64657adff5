package stemming

import (
	"strings"
	"sync"
)

// commonWords are the English words that say nothing of a subject.
const commonWords = `a about after all also am an and any are as at be because been before being between both but by
can could did do does doing each for from get got had has have he her here him his how i if in into is it its itself
just me might more most much must my no nor not of off on once only onto or other our out over per
s shall she should so some such t than that the their them then there these they this those through thus to too
under until up upon us very via was we were what when where whether which while who whom whose why will with
within without would you your`

var common = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(commonWords) {
		set[word], set[strings.ToUpper(word[:1])+word[1:]] = true, true
	}
	return set
})

// IsCommon is [Token.Common] for one word.
func IsCommon(word string) bool { return common()[word] }
