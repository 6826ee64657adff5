package keyphrase

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
)

const (
	maxWords = 3
	// A Chinese character is taken for a word, so it takes more of them to make a phrase.
	maxCharacters = 4
	maxWordBytes  = 48
)

// word is a part of a text. It follows the one before if there is no more than a space between them.
type word struct {
	start, end int
	script     script
	follows    bool
}

type script int

const (
	noScript script = iota
	spaced
	han
	katakana
)

func scriptOf(r rune) script {
	switch {
	case r < 0x3000 && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)):
		return spaced
	case r < 0x3000 || unicode.Is(unicode.Hiragana, r): // Hiragana is mostly grammar.
		return noScript
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Katakana, r) || r == 'ー':
		return katakana
	case unicode.IsLetter(r):
		return spaced
	}
	return noScript
}

// split yields a text's words. Signs within one stay, as in pg_dump, java.net and PL/Perl.
func split(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		for at, last := 0, 0; at < len(text); {
			r, size := utf8.DecodeRuneInString(text[at:])
			w := word{start: at, end: at + size, script: scriptOf(r)}
			if w.script != noScript {
				w.end = endOfWord(text, w)
				w.follows = at == last || text[last:at] == " " || text[last:at] == "\u00a0"
				last = w.end
				if !yield(w) {
					return
				}
			}
			at = w.end
		}
	}
}

func endOfWord(text string, w word) int {
	for w.script != han && w.end < len(text) {
		r, size := utf8.DecodeRuneInString(text[w.end:])
		if scriptOf(r) != w.script {
			if next, _ := utf8.DecodeRuneInString(text[w.end+size:]); !strings.ContainsRune("._-/'’&", r) || scriptOf(next) != w.script {
				break
			}
		}
		w.end += size
	}
	if strings.HasPrefix(text[w.end:], "++") {
		return w.end + len("++")
	}
	return w.end
}

// reader finds phrases, and caches the keys of the words that it has seen.
type reader struct {
	stops map[string]bool
	keys  map[string]string
	// template has the keys of the site's own stop words.
	template map[string]bool
	// siteWords has the keys of the site's name, and taken the labels given so far, in lower case.
	siteWords, taken map[string]bool
}

// key returns what all forms of a word share. It is empty for one that says nothing of a subject.
func (r *reader) key(spelled string) string {
	key, ok := r.keys[spelled]
	if !ok {
		// What follows an apostrophe does not make "what's" a subject.
		stem, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(spelled), "’", "'"), "'")
		if !r.stops[stem] && !stemming.IsCommon(stem) && len(spelled) <= maxWordBytes && wordLike.MatchString(spelled) {
			key = strings.ReplaceAll(stemming.Join(spelled), " ", ".")
		}
		r.keys[spelled] = key
	}
	return key
}

// wordLike leaves out numbers, and such as "E.21" and "e.g", but not the names of languages.
var wordLike = regexp.MustCompile(`\pL[\pL\pM]|^(\p{Han}|[CR]|C\+\+|\pL/\pL|\pL\d+)$`)

// withoutElision cuts off an article that French or Italian joins to a word.
func withoutElision(text string, w word) word {
	spelled := text[w.start:w.end]
	if at := strings.IndexAny(spelled, "'’"); at > 0 && slices.Contains(elided, strings.ToLower(spelled[:at])) {
		_, size := utf8.DecodeRuneInString(spelled[at:])
		w.start = w.start + at + size
		w.follows = false
	}
	return w
}

var elided = []string{"c", "d", "l", "n", "s", "qu", "all", "dell", "nell", "un"}

// phrases yields the key and the spelling of each run of a few words that has no stop word. A key has a space
// between words, and a dot between the parts of one.
func (r *reader) phrases(text string) iter.Seq2[string, string] {
	return func(yield func(key, spelled string) bool) {
		var run []word
		var keys []string
		for w := range split(text) {
			w = withoutElision(text, w)
			key := r.key(text[w.start:w.end])
			if r.template[key] && w.script != han {
				key = ""
			}
			if !w.follows || key == "" || w.script != han && len(keys) > 0 && keys[len(keys)-1] == key {
				run, keys = run[:0], keys[:0]
			}
			if key == "" {
				continue
			}
			// A name such as java.net.URL is also a use of java.net, but is no way to spell that.
			for i := range len(key) {
				if key[i] == '.' && !r.template[key[:i]] && !yield(key[:i], "") {
					return
				}
			}
			run = append(run, w)
			keys = append(keys, key)
			shortest, longest := 1, maxWords
			if w.script == han {
				shortest, longest = 2, maxCharacters
			}
			for n := shortest; n <= min(longest, len(run)); n++ {
				if !yield(strings.Join(keys[len(keys)-n:], " "), text[run[len(run)-n].start:w.end]) {
					return
				}
			}
		}
	}
}

// stopWords has the words of some languages that neither start nor end a name for a subject. A list applies to
// its own language alone, as "die", "war" and "pour" are subjects in English. The English one adds to [stemming.IsCommon].
var stopWords = map[string]string{
	"en": `above again always another below cannot either else etc even every following further gets given however let like
		made make many may need new now one others own please provide provided provides same see since two use used uses
		using vs want well appendix chapter chapters description introduction overview page pages part section sections
		synopsis`,
	"de": `aber alle als also am an auch auf aus bei beim bis da damit dann das dass dem den der des die diese diesem diesen
		dieser dieses doch durch ein eine einem einen einer eines er es für gibt haben hat ich ihr ihre im in ist kann kein
		keine können man mehr mit muss nach nicht noch nur ob oder ohne sein sich sie sind so über um und uns unser unsere
		unter vom von vor war was wenn werden wie wir wird wurde zu zum zur kapitel seite`,
	"fr": `à afin ainsi alors au aussi autre autres aux avec avoir car ce cela ces cet cette chaque comme comment dans de
		depuis des doit donc dont du elle elles en entre est et été être fait il ils je la le les leur leurs lorsque mais même
		ne nos notre nous on ont ou où par pas permet peut peuvent plus pour quand que qui sa sans se sera ses si son sont sous
		sur tous tout toute toutes très un une vers via voir vos votre vous chapitre page`,
	"es": `a al algo como cómo con cual cuando de del desde donde el él ella en entre es esta está estas este esto estos ha
		han hay la las le lo los más mi muy no nos nuestra nuestro o otra otro para pero por puede que qué se ser si sí sin
		sobre son su sus también todo todos tu un una uno y ya capítulo página`,
	"pt": `a à ao aos as às com como da das de do dos e é ela ele em entre essa esse esta está este foi há isso já mais mas
		muito na não nas no nos nossa nosso o os ou para pela pelo pode por quando que são se sem ser seu sobre sua também tem
		todos um uma você capítulo página`,
	"it": `a ad agli ai al alla alle anche che chi ci come con cosa da dal dalla degli dei del della delle di e è ed gli ha i
		il in la le lo ma nel nella non nostra nostro o per più può quando questa questo se senza si sono su sua sul sulla suo
		tra tutti un una uno capitolo pagina`,
	"nl": `aan al als bij dan dat de deze die dit door een en er geen hebben heeft het hoe ik in is je kan kunnen maar meer met
		naar niet nog of om ons onze ook op over te tot u uit uw van voor was wat we wij worden wordt zijn zo pagina`,
	"sv": `alla att av de dem den denna det detta din du där efter eller en ett från för har hur i inte jag kan med men mer
		när och om på sig ska som så till under upp ut vad var vi vid vår våra är över`,
	"da": `af alle at de den denne der det dette din du efter eller en er et for fra har hvad hvis hvordan i ikke jeg kan med
		men og om over på sig skal som så til ud under var ved vi vores`,
	"no": `alle at av de den denne der det dette din du eller en er et etter for fra har hva hvis hvordan i ikke jeg kan med
		men og om over på seg skal som så til under ut var ved vi vår våre å`,
	"pl": `a aby ale być co czy dla do i ich jak jako jest jego już które który która lub ma może na nas nie o od oraz po pod
		przez przy są się ta tak także te tego ten to tym w we z za ze że`,
	"tr": `ama ancak bir bu bunu çok da daha de değil diğer en gibi göre hem her için ile ilgili ise kadar ki mi nasıl ne o olan
		olarak sadece sonra şu tüm ve veya var ya yok`,
	"ru": `а без бы был была были быть в вам вас во все вы где да для до его ее её если есть же за и из или их к как когда
		который которые ли может можно мы на над нас не нет но о об он она они от по под при с со так также то только у уже
		что чтобы эти это этот я`,
	"id": `ada adalah akan anda atau bagi bisa dalam dan dapat dari dengan di ini itu jika juga kami ke oleh pada sebagai tidak untuk yang`,
	"ar": `أن أو إلى إن التي الذي بعد بين ذلك على عن في قد كان كل لا ما مع من هذا هذه هو هي و`,
	"hi": `इस एक और कर का कि की के को तो था नहीं ने पर भी में यह या लिए से है हैं`,
	"ko": `같은 경우 그 그리고 대한 더 등 또는 모든 및 수 없다 위한 위해 이 있는 있다 하는 한다`,
	"zh": `的 了 和 是 在 与 或 及 这 那 我 你 您 们 也 都 就 而 把 被 之 吗 呢`,
}

var stopSets = sync.OnceValue(func() map[string]map[string]bool {
	sets := map[string]map[string]bool{}
	for language, list := range stopWords {
		sets[language] = setOf(list)
	}
	return sets
})

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// IsStopWord reports whether a word is one such as "the", in English or in the language of a primary tag.
func IsStopWord(language, word string) bool {
	return stemming.IsCommon(word) || language != "en" && stopSets()[language][strings.ToLower(word)]
}

// stopsOf returns the lists that some texts call for: the English one, and any other whose own words are frequent
// in them. The texts decide, since pages often declare no language, or a wrong one.
func stopsOf(texts []string) map[string]bool {
	counts, total := map[string]int{}, 0
	for _, text := range texts {
		for w := range split(text) {
			counts[strings.ToLower(text[w.start:w.end])]++
			total++
		}
	}
	stops := map[string]bool{}
	for language, set := range stopSets() {
		hits, distinct := 0, 0
		for word := range set {
			if !stopSets()["en"][word] && !stemming.IsCommon(word) {
				hits += counts[word]
				distinct += min(counts[word], 1)
			}
		}
		if language == "en" || 25*hits > total && distinct > 1 {
			maps.Copy(stops, set)
		}
	}
	return stops
}
