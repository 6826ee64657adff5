// Package business reads what a page states of a local business, and finds where
// pages disagree. Reading keeps values as written; only comparing normalises them.
package business

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/schema"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Kind is a sort of fact that customers need.
type Kind string

// The kinds.
const (
	Address Kind = "address"
	Phone   Kind = "phone"
	Hours   Kind = "hours"
)

// Details is what one page states.
type Details struct {
	// Local is true if structured data presents the site's own business as a
	// LocalBusiness or a subtype: not one that is only reviewed, listed or a venue.
	Local bool `json:"local,omitempty"`
	// Locations come from structured data, one for each block that describes one.
	Locations []Location `json:"locations,omitempty"`
	// Stated is every kind that the page states in any way, in the order of the
	// constants. It errs towards including a kind.
	Stated []Kind `json:"stated,omitempty"`
	// Contacts are the details themselves.
	Contacts []Contact `json:"contacts,omitempty"`
}

// Location is a place of business. Any field may be empty.
type Location struct {
	// ID is its @id.
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	// Address has commas between its parts, and Phone between its numbers.
	Address string `json:"address,omitempty"`
	Phone   string `json:"phone,omitempty"`
	// Hours is in the form of openingHours, such as "Mo-Fr 09:00-17:00", if the page's are.
	Hours string `json:"hours,omitempty"`
}

// Read finds a page's details. Its visible text may be left empty.
func Read(graph *schema.Graph, links []storage.Link, text string) Details {
	details, stated := readMarkup(graph)
	stated.phone = stated.phone || slices.ContainsFunc(links, isPhoneLink)
	stated.scan(text)
	if stated.address {
		details.Stated = append(details.Stated, Address)
	}
	if stated.phone {
		details.Stated = append(details.Stated, Phone)
	}
	if stated.hours {
		details.Stated = append(details.Stated, Hours)
	}
	return details
}

// kinds is a set of [Kind].
type kinds struct{ address, phone, hours bool }

func isPhoneLink(link storage.Link) bool {
	return (strings.HasPrefix(link.URL, "tel:") || strings.HasPrefix(link.URL, "callto:")) && hasDigit(link.URL)
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }
