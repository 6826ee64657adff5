package storage

// Assessment is what a finished crawl can vouch for.
type Assessment struct {
	// Standing is how far the crawl can be taken for its site.
	Standing Standing `json:"standing"`
}

// Standing is how far a crawl can be taken for its site.
type Standing string
