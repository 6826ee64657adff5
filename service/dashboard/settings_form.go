package dashboard

import (
	"cmp"
	"encoding/json"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	unlimited      = "unlimited"
	maxCadenceDays = 3650
)

func newCheckboxes(on []storage.Check) []checkbox {
	boxes := []checkbox{{
		check: storage.CheckAssets, Label: "Check assets",
		Hint: "Finds broken images, stylesheets, scripts and files, by asking for each on whichever host.",
	}, {
		check: storage.CheckOutside, Label: "Check outside links",
		Hint: "Finds dead links to other sites, by asking those sites for each URL.",
	}}
	for i, box := range boxes {
		boxes[i].input = tickInput("check_"+string(box.check), slices.Contains(on, box.check))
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
		Robots: tickInput("robots", !options.IgnoreRobots), Checks: newCheckboxes(options.Check), others: options,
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
	return f
}

func (*settingsForm) Profiles() []profile { return profiles() }

// CheckLimits says how far the checks of one crawl go.
func (f *settingsForm) CheckLimits() string {
	options, _ := f.others.Resolve() // The service has checked them.
	var limits []string
	if options.MaxChecks > 0 {
		limits = append(limits, textutil.Plural(options.MaxChecks, "URL"))
	}
	if options.MaxCheckTime > 0 {
		limits = append(limits, textutil.Plural(int(max(1, options.MaxCheckTime/time.Minute)), "minute"))
	}
	return strings.Join(limits, " or ")
}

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

func (f *settingsForm) inputs() []*input {
	inputs := []*input{&f.Profile, &f.MaxPages, &f.Cadence, &f.Robots}
	for i := range f.Checks {
		inputs = append(inputs, &f.Checks[i].input)
	}
	return inputs
}

// values returns what the form shows, for [visit.shown].
func (f *settingsForm) values() string {
	values := url.Values{}
	for _, field := range f.inputs() {
		values.Set(field.Name, field.Value)
	}
	return values.Encode()
}

// take gives an input, which has the stored value, the one that was sent, unless its user left that as it was shown.
func (field *input) take(sent string, shown url.Values) {
	was := shown.Get(field.Name)
	if shown != nil && sent == was {
		return
	}
	if shown != nil && !sameValue(field.Value, was) && !sameValue(field.Value, sent) {
		field.Error = "Somebody else has changed this to “" + field.Value + "” meanwhile. Save again to store yours."
	}
	field.Value = sent
}

func sameValue(a, b string) bool {
	first, isNumber := wholeNumber(a)
	second, alsoNumber := wholeNumber(b)
	return strings.EqualFold(a, b) || isNumber && alsoNumber && first == second
}

// read fills the form in with what was sent, and returns the settings if nothing is wrong with them.
func (f *settingsForm) read(v *visit) (settings service.Settings, ok bool) {
	shown := v.shown()
	for _, field := range f.inputs() {
		field.take(v.field(field.Name), shown)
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
	options.Check = f.readChecks(options.Profile)
	settings.Options = options
	return settings, !slices.ContainsFunc(f.inputs(), func(field *input) bool { return field.Error != "" })
}

func (f *settingsForm) readChecks(profile sitewalk.Profile) (checks []storage.Check) {
	for i := range f.Checks {
		box := &f.Checks[i]
		if box.Value == "" {
			continue
		}
		checks = append(checks, box.check)
		if profile == sitewalk.ProfileSiteRead {
			box.Error = "A site read requests only the site's own pages. Switch this off, or choose another profile."
		}
	}
	return checks
}
