package sitewalk

// Candidate is a URL that a crawl could visit.
type Candidate struct {
	URL string
	// From is the page that first led to it, and Anchor the text of that link.
	From, Anchor string
	Depth        int
}

// Decision is what [Wiring.Follow] makes of a candidate. The zero value visits it in its turn.
type Decision struct {
	Skip bool
	// Priority puts it before the waiting URLs that have a lower one.
	Priority int
}
