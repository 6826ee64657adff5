package dashboard

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/service"
)

// A form under the Settings tab sends back, in the hidden field "was", what it showed. That tells what its user changed from
// what somebody else has changed since. A request without it replaces what is stored.

// shown returns what the form showed, or nil.
func (v *visit) shown() url.Values {
	if !v.r.PostForm.Has("was") {
		return nil
	}
	values, _ := url.ParseQuery(v.r.PostForm.Get("was")) // What cannot be read was not shown.
	return values
}

// isStale reports whether the form showed something other than what has a fingerprint now.
func (v *visit) isStale(now string) bool { return v.r.PostForm.Has("was") && v.field("was") != now }

// fingerprint stands in a form for a value that may be long.
func fingerprint(value any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", value))
	return hex.EncodeToString(sum[:6])
}

func fingerprints[T any](list []T) string {
	prints := make([]string, len(list))
	for i, item := range list {
		prints[i] = fingerprint(item)
	}
	return strings.Join(prints, " ")
}

// mergeList makes to a stored list the additions and removals that a form's user made to the list that it showed under a name.
// What stays keeps its order.
func mergeList[T comparable](stored, sent []T, shown url.Values, name string) []T {
	if shown == nil {
		shown = url.Values{name: {fingerprints(stored)}}
	}
	wasShown := func(item T) bool { return strings.Contains(shown.Get(name), fingerprint(item)) }
	var merged []T
	for _, item := range stored {
		if slices.Contains(sent, item) || !wasShown(item) {
			merged = append(merged, item)
		}
	}
	for _, item := range sent {
		if !slices.Contains(merged, item) && !wasShown(item) {
			merged = append(merged, item)
		}
	}
	return merged
}

// errRefused stores nothing, as the form has a mistake that it shows beside its field.
var errRefused = errors.New("the form has a mistake")

// adjust changes a site's settings, and leads back to a route. If they are refused, it calls refuse with what there is to say
// of them as a whole.
func (v *visit) adjust(s *site, route string, change func(*service.Settings) error, refuse func(problem string) error) error {
	switch _, err := v.service.Adjust(v.ctx, s.Key, change); {
	case errors.Is(err, errRefused):
		return refuse("")
	case errors.Is(err, sitewalk.ErrInvalid):
		return refuse(look.Sentence(err.Error()))
	case err != nil:
		return err
	}
	return v.redirect(s.after(route, saved))
}

// onAdded is for a page that only a site of the service has.
func onAdded(handle handler) handler {
	return func(v *visit, s *site) error {
		if s.Added == nil {
			return v.redirect(address("add", s.Key))
		}
		return handle(v, s)
	}
}

// changedMeanwhile is the refusal of a form for one field or segment. It takes the noun.
const changedMeanwhile = "Somebody else has changed or removed this %s meanwhile; the list shows how it stands. Save again to store yours."
