package sitewalk_test

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func resolved(t *testing.T, options sitewalk.Options) sitewalk.Options {
	t.Helper()
	options, err := options.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return options
}

func TestZeroFieldsTakeTheProfilesValues(t *testing.T) {
	equal(t, "the zero options", resolved(t, sitewalk.Options{}), resolved(t, sitewalk.AuditOptions()))
	for pages, profile := range map[int]sitewalk.Options{
		10_000: sitewalk.AuditOptions(), 1000: sitewalk.InventoryOptions(), 2000: sitewalk.SiteReadOptions(),
	} {
		got := resolved(t, sitewalk.Options{Profile: profile.Profile})
		equal(t, "resolving again", resolved(t, got), got)
		profile.MaxPages = pages
		profile.MaxURLs = 10 * pages
		equal(t, string(profile.Profile), got, profile)
	}
	equal(t, "MaxURLs without a cap", resolved(t, sitewalk.Options{MaxPages: sitewalk.NoLimit}).MaxURLs, sitewalk.NoLimit)
}

func TestACrawlRecordsItsResolvedOptions(t *testing.T) {
	scenario(t, "as JSON that gives them back", func(w *world) {
		w.options = sitewalk.Options{
			Profile: sitewalk.ProfileInventory, MaxPages: sitewalk.NoLimit, Timeout: 1500 * ms, Exclude: []string{`\.php$`},
		}
		var got sitewalk.Options
		w.must(json.Unmarshal(w.serve(Routes{"/": HTML("")}).crawl().Options, &got))
		equal(w.T, "options", got, resolved(w.T, w.options))
	})
}

// Stored crawls are matched by this value, so it must never change.
func TestTheDefaultFingerprint(t *testing.T) {
	scenario(t, "stays as it is", func(w *world) {
		equal(w.T, "fingerprint", w.serve(Routes{"/": HTML("")}).crawl().Fingerprint, "d22844fc67e07f3ce8c173ed")
	})
}

func TestAWrongOptionIsNamed(t *testing.T) {
	for want, options := range map[string]sitewalk.Options{
		"MaxPages: -5 is negative":         {MaxPages: -5},
		"MaxPerHost: -1 is negative":       {MaxPerHost: sitewalk.NoLimit},
		"Timeout: -1s is negative":         {Timeout: -time.Second},
		`Profile: "fast" is not one of`:    {Profile: "fast"},
		"Exclude: error parsing regexp":    {Exclude: []string{"("}},
		`UserAgent: the name "My Bot" has`: {UserAgent: sitewalk.UserAgent{Name: "My Bot"}},
		`UserAgent: "SitewalkBot (a\nb)"`:  {UserAgent: sitewalk.UserAgent{Purpose: "a\nb"}},
		"IgnoreRobots: a site read always": {Profile: sitewalk.ProfileSiteRead, IgnoreRobots: true},
		"Profile: a site read has Keep":    {Profile: sitewalk.ProfileSiteRead, Keep: sitewalk.KeepHTML},
	} {
		_, err := sitewalk.New(nil, options)
		wantError(t, err, "invalid option "+want)
		equal(t, "it is an ErrInvalid", errors.Is(err, sitewalk.ErrInvalid), true)
	}
}
