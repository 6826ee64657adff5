package schema

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// check applies the requirements in Google Search's structured data documentation.
func (it item) check() {
	switch featureOf(it.typeName) {
	case "LocalBusiness":
		if !it.isBlankBusiness() {
			it.require("name", "address")
			it.checkReviews()
		}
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

// isBlankBusiness reports whether the item is one that a site builder gives every site, and its owner has not filled in.
func (it item) isBlankBusiness() bool {
	return it.typeName == "LocalBusiness" && !it.Has("name", "address", "telephone", "review", "aggregateRating")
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
	if len(crumbs) == 1 {
		return
	}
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
