package keyphrase

import (
	"iter"
	"regexp"
	"slices"
	"strings"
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
}

// key returns what all forms of a word share. It is empty for one that says nothing of a subject.
func (r *reader) key(spelled string) string {
	key, ok := r.keys[spelled]
	if !ok {
		// What follows an apostrophe does not make "what's" a subject.
		stem, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(spelled), "’", "'"), "'")
		if !r.stops[stem] && !stemming.IsCommon(stem) && isWord(spelled) {
			key = strings.ReplaceAll(stemming.Join(spelled), " ", ".")
		}
		r.keys[spelled] = key
	}
	return key
}

// wordLike leaves out numbers, and such as "E.21" and "e.g", but not the names of languages.
var wordLike = regexp.MustCompile(`\pL[\pL\pM]|^(\p{Han}|[CR]|C\+\+|\pL/\pL|\pL\d+)$`)

func isWord(spelled string) bool {
	return len(spelled) <= maxWordBytes && wordLike.MatchString(spelled)
}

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
