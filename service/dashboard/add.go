package dashboard

import (
	"errors"
	"net/http"
	"reflect"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

// addPage adds a new site or, if its frame has one, a site that was crawled by other means.
type addPage struct {
	frame
	URL  input
	Form settingsForm
	// Existing is the key under which the site turned out to be there already.
	Existing string
}

func (v *visit) newAddPage(s *site) (p *addPage, err error) {
	p = &addPage{frame: frame{Title: "Add a site"}, URL: input{Name: "url"}, Form: newSettingsForm(service.Settings{})}
	if s == nil {
		return p, nil
	}
	p.frame = s.frame("Add this site", "settings")
	if s.Added == nil && s.Newest != nil {
		p.URL.Value, p.Form = s.Newest.StartURL, newSettingsForm(service.Settings{Options: chosenOptions(s.Newest)})
	}
	p.Form.PageCap, err = v.service.PageCap(v.ctx, s.Key)
	return p, err
}

func showAdd(v *visit, s *site) error {
	p, err := v.newAddPage(s)
	if err != nil {
		return err
	}
	if s != nil && s.Added != nil {
		return v.redirect(address("settings", s.Key))
	}
	return v.render(http.StatusOK, "add", p)
}

func addSite(v *visit, s *site) error {
	p, err := v.newAddPage(s)
	if err != nil {
		return err
	}
	p.URL = v.input(p.URL.Name)
	host := p.checkURL()
	if settings, ok := p.Form.read(v); ok && p.URL.Error == "" {
		if key, ok := p.key(v.scope, host); ok {
			switch _, err := v.service.Add(v.ctx, key, p.URL.Value, settings); {
			case err == nil:
				return v.redirect(address("site", key))
			case errors.Is(err, service.ErrExists):
				p.URL.Error, p.Existing = "This site has been added already.", key
			case errors.Is(err, sitewalk.ErrInvalid):
				p.Form.Error = look.Sentence(err.Error())
			default:
				return err
			}
		}
	}
	return v.render(http.StatusUnprocessableEntity, "add", p)
}

// checkURL returns the address's host, or notes what is wrong with it.
func (p *addPage) checkURL() (host string) {
	typed, err := urls.ParseTyped(p.URL.Value)
	switch {
	case err != nil:
		p.URL.Error = "Enter a web address, such as example.com or https://example.com/shop/."
	case typed.User != nil:
		p.URL.Error = "Leave the user name and password out: they are never stored."
	case secret.HasToken(typed.URL):
		p.URL.Error = "Leave the token out of the address: it is never stored."
	case p.Site != nil && p.Site.Home.Href != "" && urls.BareHost(typed.URL) != urls.BareHost(p.Site.Home.Href):
		p.URL.Error = "Enter an address on " + urls.BareHost(p.Site.Home.Href) + ", where its crawls were made."
	default:
		return urls.BareHost(typed.URL)
	}
	return ""
}

// key returns the key to add the site under, or notes why there is none.
func (p *addPage) key(scope Scope, host string) (key string, ok bool) {
	if p.Site != nil {
		return p.Site.Key, true
	}
	var err error
	key = scope.Prefix + host
	if scope.NewKey != nil {
		key, err = scope.NewKey(host)
	}
	if err != nil {
		p.URL.Error = "The site was not added. " + look.Sentence(err.Error())
	} else if !scope.has(key) {
		p.URL.Error = "You cannot add this site."
	}
	return key, p.URL.Error == ""
}

// chosenOptions returns what a crawl was asked for beyond its profile, so that its exclusions and its pace carry
// over and another profile still brings its own defaults.
func chosenOptions(crawl *storage.Crawl) sitewalk.Options {
	options := optionsOf(crawl)
	// Some defaults follow from the number of pages.
	defaults, _ := sitewalk.Options{Profile: options.Profile, MaxPages: options.MaxPages}.Resolve()
	defaults.Profile, defaults.MaxPages = "", profiles()[max(0, findProfile(options.Profile))].MaxPages
	chosen, usual := reflect.ValueOf(&options).Elem(), reflect.ValueOf(defaults)
	for i := range chosen.NumField() {
		if reflect.DeepEqual(chosen.Field(i).Interface(), usual.Field(i).Interface()) {
			chosen.Field(i).SetZero()
		}
	}
	if options.MaxTextBytes == storeio.FormerTextLimit {
		options.MaxTextBytes = 0
	}
	// The first two are the service's to set, and the others are for one crawl.
	options.UserAgent = sitewalk.UserAgent{}
	options.AllowPrivate = false
	options.URLs, options.Hosts, options.Refetch = nil, nil, false
	return options
}
