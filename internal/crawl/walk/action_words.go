package walk

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

type wordSet map[string]bool

func setOf(lines ...string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(strings.Join(lines, " ")) {
		set[word] = true
	}
	return set
}

// What a site may be told to do.
var (
	// firmVerbs are seldom nouns, and looseVerbs often are, or only show something.
	firmVerbs  = setOf("edit delete del remove destroy purge rollback revert undo undelete unwatch unlock unpublish unsubscribe")
	reactions  = setOf("vote upvote downvote unvote like unlike dislike unfollow unflag")
	looseVerbs = setOf("add create save submit update restore trash clear reset cancel move rename lock protect approve publish",
		"watch follow subscribe flag bookmark favorite favourite rate buy reorder mark")
	cartVerbs = setOf("add remove delete clear empty change update")
	// objects are what may follow a verb, as in remove_item and delete_id.
	objects = setOf("id all item product page post comment topic thread forum section file user account entry message up down")
	logouts = setOf("logout logoff signout abmelden ausloggen deconnexion déconnexion deconnecter sedeconnecter cerrarsesion cerrarsesión",
		"desconectar terminarsessao disconnetti uitloggen afmelden loggaut loggut logud kirjauduulos wyloguj odhlasit odhlaseni",
		"kijelentkezes cikisyap выйти ログアウト 退出登录 로그아웃")
	deeds = regexp.MustCompile(`^(?:(?:add|remove|delete|move|update|empty|clear)(?:item|product|all)?(?:to|from|2)?(?:my)?` +
		`(?:cart|basket|bag|wishlist|watchlist|compare|favou?rites?)|(?:cart|basket|wishlist)(?:add|remove|delete|clear)|` +
		`(?:apply|remove)coupon|mark(?:all|forums?|topics?)*(?:as)?(?:un)?read|unsubscribe)$`)

	forgeryTokens = setOf("nonce wpnonce csrf xsrf csrftoken xsrftoken csrfkey csrfmiddlewaretoken sectok sesskey formkey formtoken",
		"authenticitytoken requestverificationtoken")
)

// The names of parameters.
var (
	// commandNames say what to do, as do those that end in "action". modeNames may, and routeNames hold a path.
	commandNames = setOf("do act task")
	modeNames    = setOf("a op operation cmd command mode func function method sa")
	routeNames   = setOf("q r p route page view controller module")
)

// The segments of paths.
var (
	scripts  = setOf(".php .asp .aspx .ashx .jsp .do .action .cgi .pl .cfm")
	carts    = setOf("cart basket bag wishlist watchlist compare favorites favourites warenkorb panier carrito")
	accounts = setOf("user users account accounts my-account myaccount customer member members profile auth session sessions sso admin")
	manuals  = setOf("doc docs documentation manual manuals man reference ref guide guides tutorial tutorials learn howto",
		"help support kb faq developer developers commands cli library handbook")
	// What follows one of the sections or listings is a title.
	sections = setOf("wiki blog news post posts article articles page pages product products collections plugins projects",
		"glossary dictionary definition word words")
	listings = setOf("tag tags tagged category categories topic topics search")
)

// phrase is a segment, a name or a value as words in lower case. Any punctuation or a capital starts a new one.
type phrase struct {
	words  []string
	joined string
}

// maxPhrase is more bytes than the name of any action has, even when escaped.
const maxPhrase = 64

func parsePhrase(text string) phrase {
	if len(text) > maxPhrase {
		return phrase{}
	}
	var spaced strings.Builder
	previous := ' '
	for _, r := range urls.Unescape(text) {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	words := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return phrase{words, strings.Join(words, "")}
}

func (p phrase) has(set wordSet) bool {
	return slices.ContainsFunc(p.words, func(word string) bool { return set[word] })
}

func (p phrase) endsWith(set wordSet) bool { return len(p.words) > 0 && set[p.words[len(p.words)-1]] }

// isDeed reports whether the whole phrase is a verb that needs no object, or has its own: "sign_out", "addToCart".
func (p phrase) isDeed() bool {
	for _, who := range [...]string{"", "user", "customer", "my", "do"} {
		if rest, ok := strings.CutPrefix(p.joined, who); ok && logouts[rest] {
			return true
		}
	}
	return deeds.MatchString(p.joined)
}

// isOrder reports whether the whole phrase is one of the verbs, alone or with an object: "delete", "remove_item".
func (p phrase) isOrder(verbs wordSet) bool {
	for end := range min(len(p.joined), len("unsubscribe")) + 1 {
		if rest := p.joined[end:]; verbs[p.joined[:end]] && (rest == "" || objects[rest]) {
			return true
		}
	}
	return false
}

// hasDeed is isDeed for a phrase that may start with something else, such as a component: "user.logout".
func (p phrase) hasDeed() bool {
	for i := range p.words {
		if (phrase{joined: strings.Join(p.words[i:], "")}).isDeed() {
			return true
		}
	}
	return false
}

// hasOrder reports whether the phrase starts or ends with one of the verbs, and does not only ask to see something.
func (p phrase) hasOrder(verbs wordSet) bool {
	return p.isOrder(verbs) || len(p.words) > 1 && (verbs[p.words[0]] || p.endsWith(verbs)) && !p.has(showing)
}

var showing = setOf("view show list display get history log results")
