package archive

import (
	"context"
	"iter"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Reference is an asset or an outside URL, with its uses on the site.
type Reference struct {
	URL string `json:"url"`
	// Roles are what it is used as, and Texts its distinct alts or anchors.
	Roles []storage.Role `json:"roles"`
	Texts []string       `json:"texts,omitempty"`
	// Pages are the URLs on the site that name it, in order.
	Pages []string `json:"pages"`
	// Result is nil if it has not been checked.
	Result *storage.CheckResult `json:"result,omitempty"`
}

// References yields the URLs that a check covers, in order, whether or not it has run.
func (c *Crawl) References(ctx context.Context, check storage.Check) iter.Seq2[Reference, error] {
	return func(yield func(Reference, error) bool) {}
}
