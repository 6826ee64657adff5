package business

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/schema"
	"github.com/sitewalk-go/sitewalk/internal/words"
)

// These bound the work for one page, whose items can all share one large value.
const (
	maxLocations = 500
	maxValues    = 32   // of one property
	maxField     = 1000 // bytes
)

func readMarkup(graph *schema.Graph) (details Details, stated kinds) {
	seen := map[Location]bool{}
	for _, n := range owners(graph) {
		isLocal := n.Is("LocalBusiness")
		for _, part := range n.Parts()[:min(len(n.Parts()), maxLocations)] {
			places, phone, hours := addresses(part), join(part.Texts("telephone"), ", "), openingHours(part)
			stated.address = stated.address || len(places) > 0
			stated.phone = stated.phone || phone != ""
			stated.hours = stated.hours || hours != "" || part.Has("openingHoursSpecification")
			if !isLocal || len(places) == 0 && phone == "" && hours == "" {
				continue
			}
			location := Location{ID: clean(n.ID()), Name: clean(n.Text("name")), Phone: phone, Hours: hours}
			if len(places) > 1 { // These are branches, and there is no telling whose the rest is.
				location = Location{Name: location.Name}
			} else if len(places) == 0 {
				places = []string{""}
			}
			for _, location.Address = range places {
				if !seen[location] && len(seen) < maxLocations {
					seen[location], details.Locations = true, append(details.Locations, location)
				}
			}
		}
		for _, contact := range few(n.Nodes("contactPoint")) {
			stated.phone = stated.phone || contact.Has("telephone")
			stated.hours = stated.hours || contact.Has("hoursAvailable")
		}
		// Squarespace gives every site a LocalBusiness, blank until its owner fills it in.
		details.Local = details.Local || isLocal && (n.Has("name") || len(seen) > 0)
	}
	return details, stated
}

// owners returns the items that stand for the site's owner and its branches.
func owners(graph *schema.Graph) []*schema.Node {
	var found []*schema.Node
	seen := map[*schema.Node]bool{}
	add := func(nodes ...*schema.Node) {
		for _, n := range nodes {
			if !seen[n] && len(found) < maxLocations && (n.Is("LocalBusiness") || n.Is("Organization") || n.Is("Place")) {
				seen[n], found = true, append(found, n)
			}
		}
	}
	for _, n := range graph.Subjects() {
		add(n)
		if n.Is("WebSite") || n.Is("WebPage") || n.Is("Article") {
			add(n.Nodes("publisher")...)
		}
		if n.Is("Service") {
			add(n.Nodes("provider")...)
		}
	}
	for i := 0; i < len(found); i++ { //nolint:intrange // The slice grows as it is walked.
		for _, property := range []string{"department", "subOrganization", "location", "hasPOS"} {
			add(found[i].Nodes(property)...)
		}
	}
	return found
}

func addresses(n *schema.Node) []string {
	var found []string
	for _, text := range few(n.Texts("address")) {
		found = append(found, join(strings.Split(words.Truncate(text, maxField), "\n"), ", "))
	}
	for _, address := range few(n.Nodes("address")) {
		var parts []string
		for _, property := range []string{"streetAddress", "addressLocality", "addressRegion", "postalCode"} {
			parts = append(parts, address.Text(property))
		}
		if text := join(parts, ", "); text != "" { // A country alone is a template's default.
			found = append(found, join([]string{text, address.Text("addressCountry")}, ", "))
		}
	}
	return slices.Compact(slices.DeleteFunc(found, func(s string) bool { return s == "" }))
}

// openingHours returns the hours of an ordinary week, without seasons and holidays.
func openingHours(n *schema.Node) string {
	var rules []string
	for _, rule := range few(n.Nodes("openingHoursSpecification")) {
		opens, closes := clock(rule.Text("opens")), clock(rule.Text("closes"))
		if rule.Has("validFrom", "validThrough") || opens == "" || closes == "" || opens == "00:00" && closes == "00:00" {
			continue
		}
		names := slices.Clone(few(rule.Texts("dayOfWeek")))
		for _, day := range few(rule.Nodes("dayOfWeek")) {
			names = append(names, cmp.Or(day.ID(), day.Text("name")))
		}
		var days []string
		for _, name := range names {
			name = words.Truncate(name, 80)
			name = name[strings.LastIndexAny(name, "/:#")+1:]
			if day := weekday(strings.ToLower(name)); day >= 0 {
				name = "MoTuWeThFrSaSu"[2*day : 2*day+2]
			}
			if name != "PublicHolidays" {
				days = append(days, name)
			}
		}
		if len(days) > 0 {
			rules = append(rules, strings.Join(days, ",")+" "+opens+"-"+closes)
		}
	}
	return cmp.Or(join(rules, "; "), join(n.Texts("openingHours"), "; "))
}

// clock drops the seconds and zone of a time.
func clock(text string) string {
	if len(text) > 5 && strings.ContainsRune(":+-Z", rune(text[5])) && text[len(text)-1]|0x20 != 'm' {
		return text[:5]
	}
	return words.Truncate(text, 16)
}

func few[T any](values []T) []T { return values[:min(len(values), maxValues)] }

// join joins the values that say something.
func join(values []string, separator string) string {
	var kept []string
	for _, value := range few(values) {
		if value = clean(value); value != "" {
			kept = append(kept, value)
		}
	}
	return words.Truncate(strings.Join(kept, separator), maxField)
}

// clean makes a value one storable line; empty if it is only a template's punctuation.
func clean(value string) string {
	value = html.UnescapeString(words.Truncate(value, maxField))
	if !strings.ContainsFunc(value, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return ""
	}
	return words.Storable(strings.Trim(strings.Join(strings.Fields(value), " "), ", "))
}
