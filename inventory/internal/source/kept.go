package source

import (
	"cmp"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// NotKeptError says why there is no HTML. It has no words of the store's, and matches [storage.ErrNotFound].
type NotKeptError string

func (e NotKeptError) Error() string { return string(e) }
func (e NotKeptError) Unwrap() error { return storage.ErrNotFound }

// deleted is why a record names HTML that the store lacks: the crawl was pruned after the record was read.
const deleted = "its HTML has been deleted"

// PageError is the error for a record whose HTML was not found.
func PageError(page *storage.Page) error {
	return NotKeptError(fmt.Sprintf("no HTML was kept for %s: %s", page.URL, cmp.Or(NotKept(page), deleted)))
}

// CheckKept returns an error that matches [storage.ErrNotFound] if a crawl has no HTML. It gives the cause and the next step.
func CheckKept(crawl *storage.Crawl) error {
	options, _ := storeio.Options[struct{ Keep sitewalk.Retention }](crawl) // A record without them has the defaults.
	var why string
	switch {
	case options.Keep == sitewalk.KeepMinimal:
		why = "it is a site read; crawl again with the audit profile"
	case options.Keep == sitewalk.KeepContent:
		why = "it kept only the content, as the inventory profile does; crawl again with the audit profile"
	case crawl.HTMLDropped:
		why = "it has been pruned; choose a later crawl, or crawl again"
	default:
		return nil
	}
	return NotKeptError(fmt.Sprintf("the HTML of crawl %d of %s was not kept: %s", crawl.ID, crawl.Site, why))
}

// NotKept says why a record has no HTML in a crawl that passes [CheckKept]. It is empty if it has.
func NotKept(page *storage.Page) string {
	switch {
	case page.Blobs.HTML != "":
		return ""
	case page.ReadAs != "":
		return "it is not HTML but " + page.ReadAs
	case page.Outcome == storage.OutcomeTooLarge:
		return "it is over the size limit"
	case page.Outcome == storage.OutcomeRedirect:
		return "it redirects to " + page.FinalURL
	case page.Outcome != storage.OutcomeOK:
		return fmt.Sprintf("its outcome is %s (%s)", page.Outcome, cmp.Or(page.Detail, string(page.Reason)))
	}
	return "its HTML was not stored"
}
