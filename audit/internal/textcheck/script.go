package textcheck

import (
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

var (
	// scriptNavigates matches a script that sets the location, opens a window, turns a pager, calls a function whose name
	// says that it goes somewhere, or hands a function the address of a page first.
	scriptNavigates = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(?:^|[\s.;:{(])location(?:\.href|\.pathname|\.search)?\s*=[^=]`,
		`location\.(?:assign|replace)\(|window\.open\(|router\.push\(`,
		`__doPostBack\(.*(?:Page\$|pager|paging)`,
		`(?:go_?to|navigate|redirect|(?:go|open|load|show|view|change|set|next|prev)_?(?:page|url|link))\w*\(`,
		`\w\(\s*['"](?:(?:https?://|\.{0,2}/)[^'"\s]*|[\w/-]+\.(?:html?|php|aspx?|jsp|cfm)\b[^'"\s]*)['"]`,
	}, "|"))
	// scriptActs matches what makes such a script a button after all: it stays on the page, shares it, reports the click,
	// shows a file, or leads to what no crawler should follow.
	scriptActs = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(?:go_?to|navigate_?(?:to)?)_?(?:top|bottom|slide|step|tab|section|anchor|comment|review)`,
		`(?:href|location)\s*=\s*['"](?:#|mailto:|tel:|sms:)|this\.href`,
		`share|/intent/|/pin/create|encodeURI\w*\((?:\w+\.)*(?:location|URL)|[?&](?:u|url)=http`,
		`(?:print|copy|clipboard|writeText|fetch|ajax|beacon|track|modal|dialog|lightbox|play|chat)\w*\(|\$\.(?:get|post)\(`,
		`\.(?:jpe?g|png|gif|webp|svg|css|js|mp[34])['"?]`,
		`(?:log|sign)[_-]?(?:in|on|out|off)\b|add[_-]?to[_-]?(?:cart|basket)|checkout|delete`,
	}, "|"))
	buttonText = regexp.MustCompile(`(?i)^(?:e-?mail|share|tweet|print|call|chat|add to \w+|(?:log|sign) ?(?:in|out))(?: (?:us|this|now))?$`)

	wordStart = regexp.MustCompile(`([a-z])([A-Z])`)
	// command matches the words of a fragment that tells a script what to do, or that stands for no address at all.
	command = regexp.MustCompile(`(?i)\b(?:modal|popup|dialog|drawer|toggle|consent)\b|\b(?:cookies?|privacy) (?:settings|preferences?)\b|` +
		`^(?:open|close|show|hide|launch|share)\b|\b(?:open|close|show)$|^(?:page|tab|slide) ?\d+$|` +
		`^(?:log ?(?:in|out)|sign ?(?:in|out)|no ?link|none|null|undefined|void|javascript void.*|)$`)
	nonWord = regexp.MustCompile(`[^\pL\pN]+`)
)

// LeadsToPage reports whether a link's script shows that it is a way to another page, and its text does not say otherwise.
func LeadsToPage(script, text string) bool {
	return scriptNavigates.MatchString(script) && !scriptActs.MatchString(script) && !buttonText.MatchString(text)
}

// IsCommand reports whether a fragment reads as an order to a script, such as "#open-menu", and not as a place.
func IsCommand(fragment string) bool {
	words := nonWord.ReplaceAllString(wordStart.ReplaceAllString(urls.Unescape(fragment), "$1 $2"), " ")
	return command.MatchString(strings.TrimSpace(words))
}
