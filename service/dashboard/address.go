package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

type addressPage struct {
	frame
	URL input
	// Existing is the key of the site that the new address turned out to belong to.
	Existing string
}

func showAddress(v *visit, s *site) error {
	p := &addressPage{frame: s.frame("Address", "settings"), URL: input{Name: "url", Value: s.Added.URL}}
	if s.Added.GuessedHTTPS { // Saved with its scheme, it would no longer fall back on http.
		p.URL.Value = strings.TrimPrefix(s.Added.URL, "https://")
	}
	return v.render(http.StatusOK, "address", p)
}

func saveAddress(v *visit, s *site) error {
	p := &addressPage{frame: s.frame("Address", "settings"), URL: v.input("url")}
	var newKey string
	// The scope has its say on every new host, even for a site that keeps its key.
	if url := readAddress(&p.URL); url != "" && urls.BareHost(url) != urls.BareHost(s.Added.URL) {
		newKey = v.scope.keyFor(url, &p.URL)
	}
	if p.URL.Error == "" {
		switch changed, err := v.service.SetURL(v.ctx, s.Key, p.URL.Value, newKey); {
		case err == nil:
			return v.showReaddressed(changed)
		case errors.Is(err, service.ErrExists):
			p.URL.Error = "A site on that host has been added already. Use that one, or remove it first."
			if other, _ := v.holderOf(newKey); other != nil { // The message stands without its link.
				p.Existing = other.Key
			}
		case errors.Is(err, sitewalk.ErrInvalid):
			p.URL.Error = look.Sentence(err.Error())
		default:
			return err
		}
	}
	return v.render(http.StatusUnprocessableEntity, "address", p)
}

func (v *visit) showReaddressed(added *service.Site) error {
	return v.redirect(withOutcome(address("site", added.Key), readdressed))
}

// followMove answers the second click on a form whose first has given the site another key.
func followMove(v *visit) error {
	url := readAddress(new(v.input("url")))
	moved, err := v.findAdded(func(added *service.Site) bool { return added.URL == url })
	if moved == nil {
		return cmp.Or(err, storage.ErrNotFound)
	}
	return v.showReaddressed(moved)
}

// readAddress returns a field's address in its normal form, or notes what is wrong with it.
func readAddress(field *input) string {
	typed, err := urls.ParseTyped(field.Value)
	switch {
	case err != nil:
		field.Error = "Enter a web address, such as example.com or https://example.com/shop/."
	case typed.User != nil:
		field.Error = "Leave the user name and password out: they are never stored."
	case secret.HasToken(typed.URL):
		field.Error = "Leave the token out of the address: it is never stored."
	default:
		return typed.URL
	}
	return ""
}
