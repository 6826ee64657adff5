package shape

import (
	"cmp"

	"github.com/sitewalk-go/sitewalk/storage"
)

// ManyAlike is how many URLs must give one answer for it to be a stock answer, such as a login form.
const ManyAlike = 3

// Likeness returns what an ok page has in common with its copies: its title and its text.
func Likeness(page *storage.Page) string {
	return page.Title + "\n" + cmp.Or(SignatureKey(page.Blobs.Signature), page.ContentHash)
}

// SignatureKey is equal for the hashes of equal signatures, and empty for none. A hash's last character only tells whether
// the signature is stored brief or whole.
func SignatureKey(hash storage.Hash) string { return string(hash[:max(len(hash)-1, 0)]) }

// ShortestFirst orders the URLs of copies so that the likeliest original comes first.
func ShortestFirst(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
