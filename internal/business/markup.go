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
	"github.com/sitewalk-go/sitewalk/storage"
)

// These bound the work for one page, whose items can all share one large value.
const (
	maxLocations = 500
	maxValues    = 32 // of one property
	// maxLocationBytes is for the fields of all its locations together.
	maxLocationBytes = 64 << 10
)

type markup struct {
	isLocal   bool
	locations []Location
	// locationBytes counts those that were left out too.
	locationBytes int
	matches       []match
	// others are the details of venues, and of reviewed and listed businesses. The text and links are likely to have them too.
	others contactSet
}

// readMarkup reads each format separately, to know the source of each detail. Only JSON-LD has the ids that
// could join two blocks.
func readMarkup(data []storage.StructuredData) (m markup) {
	if len(data) == 0 {
		return m
	}
	seen := map[Location]bool{}
	for _, source := range []Source{SourceJSONLD, SourceMicrodata, SourceRDFa} {
		isOtherFormat := func(block storage.StructuredData) bool { return Source(block.Format) != source }
		graph := schema.Read(slices.DeleteFunc(slices.Clone(data), isOtherFormat))
		own := owners(graph)
		for _, n := range own {
			m.addContacts(n, source)
			if n.Is("LocalBusiness") {
				m.addLocations(n, seen)
				// Squarespace gives every site a LocalBusiness, blank until its owner fills it in.
				// A holiday home has no opening hours, and keeps its address for those who book.
				m.isLocal = m.isLocal || (n.Has("name") || len(seen) > 0) && !n.IsExactly("VacationRental")
			}
		}
		for _, n := range capped(graph.Subjects()) {
			// In JSON-LD, a top-level address may be referred to by the @id of anyone's item.
			if text := postalAddress(n); source != SourceJSONLD && n.Is("PostalAddress") && text != "" {
				m.matches = append(m.matches, match{Contact: Contact{Kind: Address, Value: text, Source: source}})
			}
		}
		m.addOthers(graph, own)
	}
	return m
}

func (m *markup) addLocations(n *schema.Node, seen map[Location]bool) {
	for _, part := range n.Parts()[:min(len(n.Parts()), maxLocations)] {
		places := addresses(part)
		phone := join(part.Texts("telephone"), ", ")
		week := openingHours(part)
		if len(places) == 0 && phone == "" && week == "" {
			continue
		}
		location := Location{ID: clean(n.ID()), Name: clean(n.Text("name")), Phone: phone, Hours: week}
		if len(places) > 1 { // These are branches, and the phone and hours could belong to any of them.
			location = Location{Name: location.Name}
		} else if len(places) == 0 {
			places = []string{""}
		}
		for _, location.Address = range places {
			if seen[location] || len(seen) >= maxLocations {
				continue
			}
			m.locationBytes += len(location.ID) + len(location.Name) + len(location.Address) + len(location.Phone) + len(location.Hours)
			if m.locationBytes > maxLocationBytes {
				return
			}
			seen[location] = true
			m.locations = append(m.locations, location)
		}
	}
}

func (m *markup) addContacts(owner *schema.Node, source Source) {
	name := clean(owner.Text("name"))
	regions := regionsOf(owner)
	add := func(kind Kind, values ...string) {
		for _, value := range capped(values) {
			for _, value := range splitValues(kind, clean(value)) {
				if len(m.matches) < 4*maxMatches {
					contact := Contact{Kind: kind, Value: value, Name: name, Source: source}
					m.matches = append(m.matches, match{Contact: contact, regions: regions})
				}
			}
		}
	}
	for _, part := range slices.Concat(capped(owner.Parts()), capped(owner.Nodes("contactPoint")), capped(owner.Nodes("address"))) {
		add(Phone, part.Texts("telephone")...)
		add(Email, part.Texts("email")...)
		add(Address, addresses(part)...)
		add(Hours, openingHours(part))
	}
}

// regionsOf returns the country of an item's address, as it is named or as its form shows.
func regionsOf(n *schema.Node) []string {
	for _, address := range capped(n.Nodes("address")) {
		country := countryOf(address)
		if region := cmp.Or(cmp.Or(countryRegions.of(country)...), regionCode(country)); region != "" {
			return []string{region}
		}
	}
	if written := addresses(n); len(written) > 0 {
		if found := readText(prose.Text(written[0])).addresses; len(found) > 0 {
			return found[0].regions
		}
	}
	return nil
}

func countryOf(address *schema.Node) string {
	if countries := address.Nodes("addressCountry"); len(countries) > 0 {
		return countries[0].Text("name")
	}
	return address.Text("addressCountry")
}

var ownerTypes = []string{
	"LocalBusiness", "Organization", "Place", "VeterinaryCare", "School", "Preschool", "ElementarySchool", "HighSchool",
	"CollegeOrUniversity", "Museum", "Church", "Zoo", "NewsMediaOrganization",
}

// owners returns the items that stand for the site's owner and its branches.
func owners(graph *schema.Graph) []*schema.Node {
	var found []*schema.Node
	seen := map[*schema.Node]bool{}
	add := func(nodes ...*schema.Node) {
		for _, n := range nodes {
			if !seen[n] && len(found) < maxLocations && slices.ContainsFunc(ownerTypes, n.Is) {
				seen[n] = true
				found = append(found, n)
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

func (m *markup) addOthers(graph *schema.Graph, own []*schema.Node) {
	items := slices.Clone(graph.Subjects()[:min(len(graph.Subjects()), maxLocations)])
	for i := 0; i < len(items); i++ { // The slice grows as it is walked.
		for _, property := range []string{"itemReviewed", "location", "review", "itemListElement", "item", "mentions"} {
			if len(items) < maxLocations {
				items = append(items, capped(items[i].Nodes(property))...)
			}
		}
		if slices.Contains(own, items[i]) || items[i].Is("Person") {
			continue
		}
		var other markup
		other.addContacts(items[i], "")
		for _, found := range capped(other.matches) {
			m.others.add(found.Contact)
		}
	}
}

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
	parts := []string{
		address.Text("streetAddress"), address.Text("addressLocality"), address.Text("addressRegion"), address.Text("postalCode"),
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

func capped[T any](values []T) []T { return values[:min(len(values), maxValues)] }

func join(values []string, separator string) string {
	var kept []string
	for _, value := range capped(values) {
		if value := clean(value); value != "" {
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
