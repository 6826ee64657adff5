package business

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These bound the work for one page, whose items can all share one large value.
const (
	maxLocations = 500
	maxValues    = 32   // of one property
	maxField     = 1000 // bytes
	// maxLocationBytes is for the fields of all its locations together.
	maxLocationBytes = 64 << 10
)

// markup is what a page's structured data says.
type markup struct {
	isLocal   bool
	locations []Location
	// locationBytes counts those that were left out too.
	locationBytes int
	finds         []find
	others        strangers
}

// readMarkup reads each format apart, to know the source of each detail. Only JSON-LD has the ids that
// could join two blocks.
func readMarkup(data []storage.StructuredData) (m markup) {
	if len(data) == 0 {
		return m
	}
	seen := map[Location]bool{}
	for _, source := range []Source{SourceJSONLD, SourceMicrodata, SourceRDFa} {
		graph := schema.Read(slices.DeleteFunc(slices.Clone(data), func(block storage.StructuredData) bool { return Source(block.Format) != source }))
		own := owners(graph)
		for _, n := range own {
			m.addContacts(n, source)
			if n.Is("LocalBusiness") {
				m.addLocations(n, seen)
				// Squarespace gives every site a LocalBusiness, blank until its owner fills it in.
				m.isLocal = m.isLocal || n.Has("name") || len(seen) > 0
			}
		}
		for _, n := range few(graph.Subjects()) {
			// In JSON-LD, one that stands alone may be anyone's by its id.
			if text := postalAddress(n); source != SourceJSONLD && n.Is("PostalAddress") && text != "" {
				m.finds = append(m.finds, find{Contact: Contact{Kind: Address, Value: text, Source: source}})
			}
		}
		m.others.add(graph, own)
	}
	return m
}

func (m *markup) addLocations(n *schema.Node, seen map[Location]bool) {
	for _, part := range n.Parts()[:min(len(n.Parts()), maxLocations)] {
		places, phone, hours := addresses(part), join(part.Texts("telephone"), ", "), openingHours(part)
		if len(places) == 0 && phone == "" && hours == "" {
			continue
		}
		location := Location{ID: clean(n.ID()), Name: clean(n.Text("name")), Phone: phone, Hours: hours}
		if len(places) > 1 { // These are branches, and there is no telling whose the rest is.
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
			seen[location], m.locations = true, append(m.locations, location)
		}
	}
}

func (m *markup) addContacts(owner *schema.Node, source Source) {
	name, regions := clean(owner.Text("name")), regionsOf(owner)
	add := func(kind Kind, values ...string) {
		for _, value := range few(values) {
			for _, value := range usable(kind, clean(value)) {
				if len(m.finds) < 4*maxFinds {
					m.finds = append(m.finds, find{Contact: Contact{Kind: kind, Value: value, Name: name, Source: source}, regions: regions})
				}
			}
		}
	}
	for _, part := range slices.Concat(few(owner.Parts()), few(owner.Nodes("contactPoint")), few(owner.Nodes("address"))) {
		add(Phone, part.Texts("telephone")...)
		add(Email, part.Texts("email")...)
		add(Address, addresses(part)...)
		add(Hours, openingHours(part))
	}
}

// regionsOf returns the country of an item's address, as it is named or as its form shows.
func regionsOf(n *schema.Node) []string {
	for _, address := range few(n.Nodes("address")) {
		if region := regionOfCountry(countryOf(address)); region != "" {
			return []string{region}
		}
	}
	if written := addresses(n); len(written) > 0 {
		if found := readText(prose(written[0])).addresses; len(found) > 0 {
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

// ownerTypes are the families and types that a site's owner gives itself.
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

// strangers are the details of the venues, and the reviewed and listed businesses, in a page's structured data.
// Its text and links are likely to have them too.
type strangers struct{ contactSet }

func (s *strangers) add(graph *schema.Graph, own []*schema.Node) {
	items := slices.Clone(graph.Subjects()[:min(len(graph.Subjects()), maxLocations)])
	for i := 0; i < len(items); i++ { // The slice grows as it is walked.
		for _, property := range []string{"itemReviewed", "location", "review", "itemListElement", "item", "mentions"} {
			if len(items) < maxLocations {
				items = append(items, few(items[i].Nodes(property))...)
			}
		}
		if slices.Contains(own, items[i]) || items[i].Is("Person") {
			continue
		}
		var m markup
		m.addContacts(items[i], "")
		for _, f := range few(m.finds) {
			s.contactSet.add(f.Contact)
		}
	}
}

func (s *strangers) have(c Contact) bool {
	return len(s.contacts) > 0 && s.repeats(Contact{Kind: c.Kind, Value: c.Value})
}
