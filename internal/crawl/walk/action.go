package walk

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// CheckAction returns why a request for a URL might change something on its site, or nil.
func CheckAction(url string) *fetch.Failure {
	if _, query, _ := strings.Cut(urls.RequestURI(url), "?"); strings.Contains(query, "add-to-cart=") {
		return fetch.Failf(storage.ReasonAction, "it adds to a cart")
	}
	return nil
}
