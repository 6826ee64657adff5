package business

import (
	"cmp"
	"html"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func addresses(n *schema.Node) []string {
	var found []string
	for _, text := range few(n.Texts("address")) {
		found = append(found, join(strings.Split(textutil.Truncate(text, maxField), "\n"), ", "))
	}
	for _, address := range few(n.Nodes("address")) {
		found = append(found, postalAddress(address))
	}
	return slices.Compact(slices.DeleteFunc(found, func(s string) bool { return s == "" }))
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
	for _, rule := range slices.Concat(few(n.Nodes("openingHoursSpecification")), few(n.Nodes("hoursAvailable"))) {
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
			name = textutil.Truncate(name, 80)
			name = name[strings.LastIndexAny(name, "/:#")+1:]
			if days := uint32(scheduleWords.of(name) & everyDay); bits.OnesCount32(days) == 1 {
				name = "MoTuWeThFrSaSu"[2*bits.TrailingZeros32(days):][:2]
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
	return textutil.Truncate(text, 16)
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
	return textutil.Truncate(strings.Join(kept, separator), maxField)
}

// clean makes a value one storable line; empty if it is only a template's punctuation or placeholder.
func clean(value string) string {
	value = html.UnescapeString(textutil.Truncate(value, maxField))
	if !strings.ContainsFunc(value, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) ||
		strings.HasPrefix(value, "{{") || slices.Contains([]string{"null", "undefined", "n/a"}, strings.ToLower(value)) {
		return ""
	}
	return textutil.Storable(strings.Trim(strings.Join(strings.Fields(value), " "), ", "))
}
