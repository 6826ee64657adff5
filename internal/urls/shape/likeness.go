package shape

import (
	"cmp"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

// ManyAlike is how many URLs must give one answer for it to be a stock answer, such as a login form.
const ManyAlike = 3

// Likeness returns what an ok page has in common with its copies: its title and its text.
func Likeness(page *storage.Page) string {
	return page.Title + "\n" + cmp.Or(codec.SignatureKey(page.Blobs.Signature), page.ContentHash)
}

// ShortestFirst orders the URLs of copies so that the likeliest original comes first.
func ShortestFirst(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
