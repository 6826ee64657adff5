package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// maxName bounds the names that are compared and reported, in bytes.
const maxName = 200

// Gap is a property that Google requires for a rich result and an item lacks.
type Gap struct {
	// Type is as the page has it, such as "Bakery". Property reads well after "lacks".
	Type, Property string
	// Item is the item's name, if any; for an offer, review or rating, that of its subject.
	Item string
}

// Gaps returns the gaps of the page's subjects and their parts, once each, in markup order.
func (g *Graph) Gaps() []Gap {
	a := &checker{found: map[Gap]bool{}, checked: map[cacheKey]bool{}, answers: map[cacheKey]bool{}}
	for _, n := range g.subjects {
		for _, name := range n.types {
			item{n, a, name, nameOf(n)}.check()
		}
	}
	return a.gaps
}

// checker collects gaps. It remembers its work, as many items can share one large part.
type checker struct {
	gaps    []Gap
	found   map[Gap]bool
	checked map[cacheKey]bool
	answers map[cacheKey]bool
}

type cacheKey struct {
	node  *Node
	about string
}

// hasPath reports whether a path such as "location.address" leads to a value. Text or
// a bare reference on the way counts, since what it stands for cannot be seen.
func (a *checker) hasPath(n *Node, path string) bool {
	property, rest, isNested := strings.Cut(path, ".")
	if !isNested || n.Text(property) != "" {
		return n.Has(property)
	}
	answer, known := a.answers[cacheKey{n, path}]
	if !known {
		answer = slices.ContainsFunc(n.Nodes(property), func(part *Node) bool { return part.isStub() || a.hasPath(part, rest) })
		a.answers[cacheKey{n, path}] = answer
	}
	return answer
}

// item is a node being checked, with the type and name that its gaps are reported under.
type item struct {
	*Node
	checker        *checker
	typeName, name string
}

func nameOf(n *Node) string {
	return textutil.Storable(textutil.Truncate(cmp.Or(n.Text("name"), n.Text("headline"), n.Text("title")), maxName))
}

func (it item) lacks(property string) {
	if gap := (Gap{it.typeName, property, it.name}); !it.checker.found[gap] {
		it.checker.found[gap] = true
		it.checker.gaps = append(it.checker.gaps, gap)
	}
}

func (it item) hasPath(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return it.checker.hasPath(it.Node, path) })
}

// require reports each path that leads to no value: by its first step, if it ends there.
func (it item) require(paths ...string) {
	for _, path := range paths {
		if first, _, _ := strings.Cut(path, "."); !it.Has(first) {
			it.lacks(first)
		} else if !it.hasPath(path) {
			it.lacks(path)
		}
	}
}

func (it item) requireOne(properties ...string) {
	if last := len(properties) - 1; !it.Has(properties...) {
		it.lacks(strings.Join(properties[:last], ", ") + " or " + properties[last])
	}
}

func (it item) each(property, typeName string, check func(item)) {
	for _, n := range it.Nodes(property) {
		if q := (cacheKey{n, typeName}); !n.isStub() && !it.checker.checked[q] {
			it.checker.checked[q] = true
			check(item{n, it.checker, typeName, it.name})
		}
	}
}

// check applies the requirements in Google Search's structured data documentation.
func (it item) check() {
	switch featureOf(it.typeName) {
	case "LocalBusiness":
		it.require("name", "address")
		it.checkReviews()
	case "VacationRental": // The rest is asked only of Google's hotel partners, and an address of nobody.
		it.require("name")
		it.checkReviews()
	case "Product":
		it.product()
	case "Event":
		it.event()
	case "Recipe":
		it.require("name", "image")
		it.checkReviews()
	case "SoftwareApplication":
		it.require("name")
		if !it.hasPath("offers.lowPrice", "offers.priceSpecification.price") {
			it.require("offers.price")
		}
		it.requireOne("aggregateRating", "review")
		it.checkReviews()
	case "Course":
		it.require("name", "description")
		it.checkReviews()
	case "Book", "Movie", "Game", "VideoGame", "Episode", "MusicRecording", "Organization":
		if it.Has("review", "aggregateRating") {
			it.require("name")
			it.checkReviews()
		}
	case "Review":
		it.review()
		it.require("itemReviewed.name")
	case "AggregateRating":
		it.rating()
		it.require("itemReviewed.name")
	case "BreadcrumbList":
		it.breadcrumbs()
	case "ItemList":
		it.courseList()
	case "JobPosting":
		it.require("title", "description", "datePosted", "hiringOrganization")
		if !it.Has("applicantLocationRequirements") {
			it.require("jobLocation.address.addressCountry")
		}
	case "VideoObject":
		it.require("name", "thumbnailUrl", "uploadDate")
	case "Dataset":
		it.require("name", "description")
		if n := utf8.RuneCountInString(it.Text("description")); n > 0 && (n < 50 || n > 5000) {
			it.lacks("a description of 50 to 5,000 characters")
		}
	}
	switch it.typeName {
	case "QAPage":
		it.require("mainEntity")
		it.each("mainEntity", "Question", item.question)
	case "ProfilePage":
		if !it.hasPath("mainEntity.alternateName") {
			it.require("mainEntity.name")
		}
	case "DiscussionForumPosting":
		it.require("author.name", "datePublished")
		if !it.Has("articleBody", "sharedContent") {
			it.requireOne("text", "image", "video")
		}
	}
}

func (it item) product() {
	offers := func(it item) { it.each("offers", "Offer", item.offer) }
	// A group and its variants inherit from one another.
	if !it.Has("isVariantOf") {
		it.require("name")
		if !it.Has("hasVariant", "reviews") && !slices.Contains(it.types, "ProductGroup") {
			it.requireOne("review", "aggregateRating", "offers")
		}
	}
	offers(it)
	it.each("hasVariant", "Product", offers)
	it.checkReviews()
}

func (it item) offer() {
	if it.Is("AggregateOffer") {
		it.typeName = "AggregateOffer"
		it.require("lowPrice", "priceCurrency")
	} else if !it.hasPath("price", "priceSpecification.price") {
		it.lacks("price")
	}
}

func (it item) checkReviews() {
	it.each("review", "Review", item.review)
	it.each("aggregateRating", "AggregateRating", item.rating)
}

func (it item) review() {
	it.require("author.name")
	name := it.Text("author")
	if authors := it.Nodes("author"); len(authors) > 0 {
		name = authors[0].Text("name")
	}
	if utf8.RuneCountInString(name[:min(len(name), 100*utf8.UTFMax)]) >= 100 {
		it.lacks("an author name under 100 characters")
	}
	if !it.Has("positiveNotes", "negativeNotes") { // Pros and cons are a rich result without stars.
		it.require("reviewRating.ratingValue")
	}
}

func (it item) rating() {
	it.require("ratingValue")
	it.requireOne("ratingCount", "reviewCount")
}

// event passes one that is only online, which earns no rich result however it is described.
func (it item) event() {
	places := it.Nodes("location")
	mode := it.Text("eventAttendanceMode")
	isPhysical := func(n *Node) bool { return !n.Is("VirtualLocation") }
	if strings.HasSuffix(mode, "OnlineEventAttendanceMode") || mode == "" && len(places) > 0 && !slices.ContainsFunc(places, isPhysical) {
		return
	}
	it.require("name", "startDate")
	if !slices.ContainsFunc(places, func(n *Node) bool { return n.Is("PostalAddress") }) {
		it.require("location.address")
	}
	it.checkReviews()
}

func (it item) question() {
	if !it.Is("Question") {
		return
	}
	it.name = nameOf(it.Node)
	it.require("name", "answerCount")
	if it.Text("answerCount") != "0" {
		it.requireOne("acceptedAnswer", "suggestedAnswer")
	}
	for _, property := range []string{"acceptedAnswer", "suggestedAnswer"} {
		it.each(property, "Answer", func(answer item) { answer.require("text") })
	}
}

// breadcrumbs passes a trail of one. It earns no rich result, but it is what Yoast and
// most themes put on a home page, and there is nothing to add to it.
func (it item) breadcrumbs() {
	it.require("itemListElement")
	crumbs := it.Nodes("itemListElement")
	position := func(n *Node) int {
		text := n.Text("position")
		number, _ := strconv.Atoi(text[:min(len(text), 9)])
		return number
	}
	end := 0
	for _, crumb := range crumbs {
		end = max(end, position(crumb))
	}
	it.each("itemListElement", "ListItem", func(crumb item) {
		if !crumb.Has("position") {
			it.lacks("itemListElement.position")
		}
		if !crumb.Has("name") && !listed(crumb.Node).Has("name") {
			it.lacks("itemListElement.name")
		}
		isLast := crumb.Node == crumbs[len(crumbs)-1] || end > 0 && position(crumb.Node) == end
		if !isLast && !crumb.Has("item") {
			it.lacks("itemListElement.item")
		}
	})
}

func (it item) courseList() {
	elements := it.Nodes("itemListElement")
	if it.typeName != "ItemList" || len(elements) == 0 ||
		slices.ContainsFunc(elements, func(n *Node) bool { return !listed(n).Is("Course") }) {
		return
	}
	if len(elements) < 3 {
		it.lacks("a third course")
	}
	it.each("itemListElement", "ListItem", func(element item) {
		course := listed(element.Node)
		if !element.Has("position") {
			it.lacks("itemListElement.position")
		}
		if !element.Has("url") && !course.Has("url") && course.ID() == "" {
			it.lacks("itemListElement.url")
		}
		if !course.isStub() {
			item{course, it.checker, "Course", nameOf(course)}.require("name", "description")
		}
	})
}
