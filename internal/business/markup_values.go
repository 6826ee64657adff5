package business

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/business/hours"
	"github.com/sitewalk-go/sitewalk/internal/business/prose"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func addresses(n *schema.Node) []string {
	var found []string
	for _, text := range capped(n.Texts("address")) {
		found = append(found, join(strings.Split(textutil.Truncate(text, prose.MaxField), "\n"), ", "))
	}
	for _, address := range capped(n.Nodes("address")) {
		found = append(found, postalAddress(address))
	}
	return slices.Compact(slices.DeleteFunc(found, isEmpty))
}

func postalAddress(address *schema.Node) string {
	var parts []string
	for _, property := range []string{"streetAddress", "addressLocality", "addressRegion", "postalCode"} {
		parts = append(parts, address.Text(property))
	}
	if text := join(parts, ", "); text != "" { // A country alone is a template's default.
		return join([]string{text, countryOf(address)}, ", ")
	}
	return ""
}

// openingHours returns the hours of an ordinary week, without seasons and holidays.
func openingHours(n *schema.Node) string {
	var rules []string
	for _, rule := range slices.Concat(capped(n.Nodes("openingHoursSpecification")), capped(n.Nodes("hoursAvailable"))) {
		opens, closes := trimTime(rule.Text("opens")), trimTime(rule.Text("closes"))
		if rule.Has("validFrom", "validThrough") || opens == "" || closes == "" || opens == "00:00" && closes == "00:00" {
			continue
		}
		names := slices.Clone(capped(rule.Texts("dayOfWeek")))
		for _, day := range capped(rule.Nodes("dayOfWeek")) {
			names = append(names, cmp.Or(day.ID(), day.Text("name")))
		}
		var days []string
		for _, name := range names {
			name = textutil.Truncate(name, 80)
			name = hours.DayCode(name[strings.LastIndexAny(name, "/:#")+1:])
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

// trimTime drops the seconds and zone of a time.
func trimTime(text string) string {
	if len(text) > 5 && strings.ContainsRune(":+-Z", rune(text[5])) && text[len(text)-1]|0x20 != 'm' {
		return text[:5]
	}
	return textutil.Truncate(text, 16)
}

func isEmpty(s string) bool { return s == "" }

// capped returns the first maxValues.
func capped[T any](values []T) []T { return values[:min(len(values), maxValues)] }

// join cleans some values, and joins those that are left.
func join(values []string, separator string) string {
	var kept []string
	for _, value := range capped(values) {
		value = clean(value)
		if value != "" {
			kept = append(kept, value)
		}
	}
	return textutil.Truncate(strings.Join(kept, separator), prose.MaxField)
}

// clean makes a value one storable line; empty if it is only a template's punctuation or placeholder.
func clean(value string) string {
	value = html.UnescapeString(textutil.Truncate(value, prose.MaxField))
	if !strings.ContainsFunc(value, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) ||
		strings.HasPrefix(value, "{{") || slices.Contains([]string{"null", "undefined", "n/a"}, strings.ToLower(value)) {
		return ""
	}
	return textutil.Storable(strings.Trim(strings.Join(strings.Fields(value), " "), ", "))
}
