package dashboard

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

type settingsPage struct {
	frame
	Form settingsForm
}

func onSettings(handle func(*visit, *settingsPage) error) handler {
	return func(v *visit, s *site) (err error) {
		if s.Added == nil {
			return v.redirect(address("add", s.Key))
		}
		p := &settingsPage{s.frame("Settings", "settings"), newSettingsForm(s.Added.Settings)}
		if p.Form.PageCap, err = v.service.PageCap(v.ctx, s.Key); err != nil {
			return err
		}
		return handle(v, p)
	}
}

func showSettings(v *visit, p *settingsPage) error { return v.render(http.StatusOK, "settings", p) }

func saveSettings(v *visit, p *settingsPage) error {
	if settings, ok := p.Form.read(v); ok {
		settings.Alerts = p.Site.Added.Settings.Alerts // The form has no field for them.
		switch _, err := v.service.Configure(v.ctx, p.Site.Key, settings); {
		case err == nil:
			return v.redirect(p.Site.after("settings", saved))
		case !errors.Is(err, sitewalk.ErrInvalid):
			return err
		default:
			p.Form.Error = look.Sentence(err.Error())
		}
	}
	return v.render(http.StatusUnprocessableEntity, "settings", p)
}

const (
	unlimited      = "unlimited"
	maxCadenceDays = 3650
)

// input is a field of a form: what is in it, and what is wrong with that.
type input struct{ Name, Value, Error string }

func (v *visit) input(name string) input { return input{Name: name, Value: v.field(name)} }

type profile struct {
	Value       sitewalk.Profile
	Name, About string
	MaxPages    int
}

func profiles() []profile {
	return []profile{
		{sitewalk.ProfileAudit, "Audit", "A health check of the whole domain.", sitewalk.AuditOptions().MaxPages},
		{sitewalk.ProfileInventory, "Inventory", "A searchable copy of one host, read gently.", sitewalk.InventoryOptions().MaxPages},
		{
			sitewalk.ProfileSiteRead, "Site read", "Keeps almost nothing. The domain must be verified first.",
			sitewalk.SiteReadOptions().MaxPages,
		},
	}
}

func findProfile(value sitewalk.Profile) int {
	return slices.IndexFunc(profiles(), func(p profile) bool { return p.Value == value })
}

func profileName(value sitewalk.Profile) string { return profiles()[max(0, findProfile(value))].Name }

// checkbox switches one of the checks on.
type checkbox struct {
	input
	Label, Hint string
	check       storage.Check
}

func newCheckboxes(on []storage.Check) []checkbox {
	boxes := []checkbox{
		{check: storage.CheckAssets, Label: "Check assets", Hint: "Asks for each image, stylesheet, script and file, on whichever host."},
		{check: storage.CheckOutside, Label: "Check outside links", Hint: "Asks other sites for each URL that your pages link to."},
	}
	for i := range boxes {
		box := &boxes[i]
		box.Name = "check_" + string(box.check)
		if slices.Contains(on, box.check) {
			box.Value = "on"
		}
	}
	return boxes
}

// settingsForm shows some of a site's settings, and carries the rest along.
type settingsForm struct {
	Profile, MaxPages, Cadence, Robots input
	Checks                             []checkbox
	// Error is what is wrong with the settings as a whole.
	Error string
	// PageCap is the most pages that the site's plan allows, if it is above 0.
	PageCap int
	others  sitewalk.Options
}

func newSettingsForm(settings service.Settings) settingsForm {
	options := settings.Options
	f := settingsForm{
		Profile:  input{Name: "profile", Value: string(cmp.Or(options.Profile, sitewalk.ProfileAudit))},
		MaxPages: input{Name: "max_pages"}, Cadence: input{Name: "cadence", Value: strconv.Itoa(settings.CadenceDays)},
		Robots: input{Name: "robots"}, Checks: newCheckboxes(options.Check), others: options,
	}
	f.others.Profile = ""
	f.others.MaxPages = 0
	f.others.IgnoreRobots = false
	f.others.Check = nil
	if options.MaxPages == sitewalk.NoLimit {
		f.MaxPages.Value = unlimited
	} else if options.MaxPages != 0 {
		f.MaxPages.Value = strconv.Itoa(options.MaxPages)
	}
	if !options.IgnoreRobots {
		f.Robots.Value = "on"
	}
	return f
}

func (*settingsForm) Profiles() []profile { return profiles() }

// Others returns the JSON of the options that have no field, if any are set.
func (f *settingsForm) Others() (string, error) {
	if reflect.ValueOf(f.others).IsZero() {
		return "", nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // The template does that.
	err := encoder.Encode(f.others)
	return text.String(), err
}

// read fills the form in with what was sent, and returns the settings if nothing is wrong with them.
func (f *settingsForm) read(v *visit) (settings service.Settings, ok bool) {
	for _, field := range []*input{&f.Profile, &f.MaxPages, &f.Cadence, &f.Robots} {
		*field = v.input(field.Name)
	}
	options := f.others
	options.Profile = sitewalk.Profile(f.Profile.Value)
	if findProfile(options.Profile) < 0 {
		f.Profile.Error = "Choose one of these profiles."
	}
	options.IgnoreRobots = f.Robots.Value == ""
	if options.IgnoreRobots && options.Profile == sitewalk.ProfileSiteRead {
		f.Robots.Error = "A site read always respects robots.txt."
	}
	if strings.EqualFold(f.MaxPages.Value, unlimited) {
		options.MaxPages = sitewalk.NoLimit
	} else if options.MaxPages, ok = wholeNumber(f.MaxPages.Value); !ok || options.MaxPages == 0 && f.MaxPages.Value != "" {
		f.MaxPages.Error = "Enter a whole number from 1 up, or “unlimited”, or leave it empty."
	}
	if settings.CadenceDays, ok = wholeNumber(f.Cadence.Value); !ok || settings.CadenceDays > maxCadenceDays {
		f.Cadence.Error = "Enter a whole number of days from 0 to " + textutil.Number(maxCadenceDays) + "."
	}
	options.Check, ok = f.readChecks(v, options.Profile)
	settings.Options = options
	return settings, ok && f.Profile.Error+f.Robots.Error+f.MaxPages.Error+f.Cadence.Error == ""
}

func (f *settingsForm) readChecks(v *visit, profile sitewalk.Profile) (checks []storage.Check, ok bool) {
	ok = true
	for i := range f.Checks {
		box := &f.Checks[i]
		box.input = v.input(box.Name)
		if box.Value == "" {
			continue
		}
		checks = append(checks, box.check)
		if profile == sitewalk.ProfileSiteRead {
			box.Error = "A site read requests only the site's own pages. Switch this off, or choose another profile."
			ok = false
		}
	}
	return checks, ok
}

// wholeNumber reads "1000" or "1,000", and nothing as 0.
func wholeNumber(text string) (int, bool) {
	n, err := strconv.ParseUint(cmp.Or(strings.ReplaceAll(text, ",", ""), "0"), 10, 30)
	return int(n), err == nil && (!strings.Contains(text, ",") || textutil.Number(int(n)) == text)
}
