package walk

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// segment is a part of a path, with what surrounds it.
type segment struct {
	phrase
	// written is the segment without a script's extension.
	written       string
	before, after []string
	hasQuery      bool
}

// pathSign returns the surest sign of an action in a path.
func pathSign(urlPath, query string) (found sign) {
	parts := strings.FieldsFunc(urlPath, func(r rune) bool { return r == '/' })
	most := certain
	for i, part := range parts {
		s := segment{written: withoutScript(part), before: parts[:i], after: parts[i+1:], hasQuery: query != ""}
		s.phrase = parsePhrase(s.written)
		found.note(min(s.certainty(), most), part)
		if manuals[s.joined] {
			most = possible // A manual has pages about every action.
		}
	}
	return found
}

func withoutScript(part string) string {
	extension := path.Ext(part)
	if scripts[strings.ToLower(extension)] {
		return strings.TrimSuffix(part, extension)
	}
	return part
}

func (s segment) certainty() certainty {
	switch {
	case s.isDeed():
		return s.deedCertainty()
	case s.changesCart():
		return certain
	case s.isOrder(firmVerbs):
		return s.verbCertainty(certain)
	case s.isOrder(reactions):
		return s.verbCertainty(likely)
	case looseVerbs[s.joined] && (len(s.after) == 0 || s.hasObject()):
		return s.verbCertainty(possible)
	case len(s.words) == 2 && s.words[1] == "html" && logouts[s.words[0]] && s.isInAccount():
		return likely
	}
	return unlikely
}

// deedCertainty judges a segment such as "logout" or "add-to-cart", which is an action unless it is a page's title.
func (s segment) deedCertainty() certainty {
	switch {
	case s.isTitle():
		return possible
	case s.hasObject(), len(s.after) == 0 && s.isInAccount() && s.joined != "unsubscribe": // That may be a form.
		return certain
	}
	return likely
}

// verbCertainty judges a segment such as "delete", which is as sure as it can be with something to act on.
func (s segment) verbCertainty(most certainty) certainty {
	isLast := len(s.after) == 0
	switch {
	case s.isTitle():
		return possible
	case s.hasObject() && len(s.words) == 1:
		return most
	case s.hasObject() && s.parent() != "" && !isID(s.parent()): // After an ID, several words are as likely a slug.
		return min(most, likely)
	case isLast && s.hasQuery && (len(s.words) == 1 || s.written != s.joined && !strings.Contains(s.written, "-")):
		return min(most, likely)
	case isLast && accounts[s.parent()], isLast && s.written == "edit" && len(s.before) > 1:
		return min(most, likely)
	}
	return possible
}

func (s segment) parent() string {
	if len(s.before) == 0 {
		return ""
	}
	return strings.ToLower(s.before[len(s.before)-1])
}

// isTitle reports whether the segment stands where a page's title does, as in /wiki/Edit and /2024/05/vote.
func (s segment) isTitle() bool {
	if len(s.after) > 0 && isID(s.after[0]) {
		return listings[s.parent()] // The number is that of a later page.
	}
	return sections[s.parent()] || listings[s.parent()] || endsInDate.MatchString("/"+strings.Join(s.before, "/"))
}

// hasObject reports whether an ID stands beside the segment, as in /node/7/edit and /comments/delete/7.
func (s segment) hasObject() bool {
	if len(s.after) > 0 {
		return isID(s.after[0]) && !year.MatchString(s.after[0])
	}
	return isID(s.parent())
}

// isInAccount reports whether nothing but a language or a visitor's account comes before the segment.
func (s segment) isInAccount() bool {
	return s.parent() == "" || accounts[s.parent()] || len(s.before) == 1 && language.MatchString(s.parent())
}

// changesCart recognises /cart/add, /wishlist/index/remove/7, and /cart/7:1, which fills a cart.
func (s segment) changesCart() bool {
	if !cartVerbs[s.joined] {
		return carts[s.parent()] && cartLine.MatchString(s.written)
	}
	return slices.ContainsFunc(s.before[max(len(s.before)-2, 0):], func(part string) bool { return parsePhrase(part).endsWith(carts) })
}

func isID(part string) bool { return id.MatchString(part) }

var (
	id         = regexp.MustCompile(`^(?i:\d+|[\da-f]{16,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$`)
	year       = regexp.MustCompile(`^(?:19|20)\d\d$`)
	endsInDate = regexp.MustCompile(`/(?:19|20)\d\d(?:/\d\d?){1,2}$|^(?:/blog|/news)?/(?:19|20)\d\d$`)
	language   = regexp.MustCompile(`^[a-z]{2}(?:[-_][a-z]{2})?$`)
	cartLine   = regexp.MustCompile(`^\d+:\d+`)
)
