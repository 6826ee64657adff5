package inventory

import (
	"cmp"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Page is an ok page at a glance. Package archive has its whole record.
type Page struct {
	URL string `json:"url"`
	// Title is its title, or else its H1.
	Title string `json:"title"`
	// Depth, Inbound and LinkScore are as in [storage.Graph].
	Depth     *int    `json:"depth"`
	Inbound   int     `json:"inbound"`
	LinkScore float64 `json:"link_score"`
	Indexable bool    `json:"indexable"`
}

// pageOf returns the summary of a record.
func pageOf(record *storage.Page) Page {
	graph := cmp.Or(record.Graph, &storage.Graph{})
	page := Page{
		URL: record.URL, Title: cmp.Or(record.Title, record.H1),
		Inbound: graph.Inbound, LinkScore: graph.LinkScore, Indexable: record.Indexable,
	}
	if graph.Depth != nil {
		page.Depth = new(*graph.Depth)
	}
	return page
}
