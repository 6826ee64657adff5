package dashboard

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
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
	// Correction is the address that was typed, if that site has another.
	Correction string
}

func (v *visit) newAddPage(s *site) (p *addPage, err error) {
	p = &addPage{frame: frame{Title: "Add a site"}, URL: input{Name: "url"}, Form: newSettingsForm(service.Settings{})}
	if s == nil {
		return p, nil
	}
	p.frame = s.frame("Add this site", "settings")
	if s.Added == nil && s.Newest != nil {
		p.URL.Value = s.Newest.StartURL
		p.Form = newSettingsForm(service.Settings{Options: chosenOptions(s.Newest)})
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
	url := p.checkURL()
	settings, ok := p.Form.read(v)
	if !ok || url == "" {
		return v.render(http.StatusUnprocessableEntity, "add", p)
	}
	added, isNew, err := v.add(p, url, settings)
	switch {
	case errors.Is(err, sitewalk.ErrInvalid):
		p.Form.Error = look.Sentence(err.Error())
	case err != nil:
		return err
	case added == nil:
	case !isNew:
		p.noteExisting(added, url)
	case settings.Options.Profile == sitewalk.ProfileSiteRead:
		return v.redirect(address("ownership", added.Key))
	default:
		return v.redirect(address("site", added.Key))
	}
	return v.render(http.StatusUnprocessableEntity, "add", p)
}

// add returns the site that it has added or that was there already, or nil once it has noted why there is neither.
func (v *visit) add(p *addPage, url string, settings service.Settings) (added *service.Site, isNew bool, err error) {
	var key string
	if p.Site != nil {
		key = p.Site.Key
	} else if key, added, err = v.placeFor(p, url, settings); key == "" || added != nil || err != nil {
		return added, wasJustAdded(added, url, settings), err
	}
	if added, err = v.service.Add(v.ctx, key, p.URL.Value, settings); !errors.Is(err, service.ErrExists) {
		return added, true, err
	}
	added, err = v.service.Site(v.ctx, key)
	return added, wasJustAdded(added, url, settings), err
}

// placeFor returns the key for a new site, or notes why there is none. It also returns any site that is there already.
func (v *visit) placeFor(p *addPage, url string, settings service.Settings) (key string, added *service.Site, err error) {
	if v.scope.NewKey != nil { // It is not asked twice, as it may count the first key against a plan.
		added, err = v.findAdded(func(other *service.Site) bool { return wasJustAdded(other, url, settings) })
		if added != nil || err != nil {
			return "", added, err
		}
	}
	if key = v.scope.keyFor(url, &p.URL); key == "" {
		return "", nil, nil
	}
	added, err = v.holderOf(key)
	if added != nil && added.Key == key { // Add knows which of those may be added again.
		added = nil
	}
	return key, added, err
}

// repeatWindow is how long after adding a site the same form counts as a second click.
const repeatWindow = time.Minute

// wasJustAdded reports whether a site is what a form asks for, and new.
func wasJustAdded(added *service.Site, url string, settings service.Settings) bool {
	if added == nil || added.URL != url || added.Removing || time.Since(added.AddedAt) > repeatWindow {
		return false
	}
	has, _ := json.Marshal(added.Settings) // They are plain data, and are compared as they are stored.
	asked, _ := json.Marshal(settings)
	return bytes.Equal(has, asked)
}

func (p *addPage) noteExisting(added *service.Site, url string) {
	p.Existing = added.Key
	switch {
	case added.Removing:
		p.URL.Error = "This site is still being removed. Try again in a moment."
		p.Existing = ""
	case added.URL == url:
		p.URL.Error = "This site has been added already."
	default:
		p.URL.Error = "This site has been added already, with the address " + look.NewLink("", added.URL).Text + "."
		p.Correction = p.URL.Value
	}
}

// checkURL returns the address in its normal form, or notes what is wrong with it.
func (p *addPage) checkURL() string {
	url := readAddress(&p.URL)
	if url != "" && p.Site != nil && p.Site.Home.Href != "" && urls.BareHost(url) != urls.BareHost(p.Site.Home.Href) {
		p.URL.Error = "Enter an address on " + urls.BareHost(p.Site.Home.Href) + ", where its crawls were made."
		return ""
	}
	return url
}

// chosenOptions returns what a crawl was asked for beyond its profile, so that its exclusions and its pace carry
// over and another profile still brings its own defaults.
func chosenOptions(crawl *storage.Crawl) sitewalk.Options {
	options := optionsOf(crawl)
	// Some defaults follow from the number of pages.
	defaults, _ := sitewalk.Options{Profile: options.Profile, MaxPages: options.MaxPages}.Resolve()
	defaults.Profile = ""
	defaults.MaxPages = profileOf(options.Profile).MaxPages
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
