package terms

import "sync"

// commonWords are the English words that say nothing of a subject.
const commonWords = `a about after all also am an and any are as at be because been before being between both but by
can could did do does doing each for from had has have he her here him his how i if in into is it its itself
just me might more most much must my no nor not of off on once only onto or other our out over per
s shall she should so some such t than that the their them then there these they this those through thus to too
under until up upon us very via was we were what when where whether which while who whom whose why will with
within without would you your`

var common = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for token := range Tokens(commonWords) {
		set[token.Term] = true
	}
	return set
})

// IsCommon reports whether a term is that of an English word such as "the" or "which".
func IsCommon(term string) bool { return common()[term] }
