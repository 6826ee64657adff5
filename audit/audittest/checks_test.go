package audittest_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/audittest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestAssetsAreAskedOfTheHandlerAndOtherHostsAreNot(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Host != "shop.example":
			t.Errorf("the handler was asked for %s%s", r.Host, r.URL)
		case r.URL.Path == "/":
			testsite.HTML(`<img src="/here.gif"><img src="/gone.gif"><img src="/away.gif"><img src="https://cdn.example/a.gif">`)(w, r)
		case r.URL.Path == "/here.gif":
			testsite.Respond(http.StatusOK, "GIF89a", "Content-Type: image/gif")(w, r)
		case r.URL.Path == "/away.gif":
			testsite.Redirect("https://cdn.example/away.gif")(w, r)
		default:
			http.NotFound(w, r)
		}
	})
	config := audittest.Config{ReportOnly: true, Crawl: sitewalk.Options{Check: []storage.Check{storage.CheckAssets}}}
	result := audittest.Handler(t, "https://shop.example", handler, config)
	var dead []string
	for finding := range result.Findings() {
		if finding.Rule == "asset.broken" {
			dead = append(dead, finding.Target)
		}
	}
	if !slices.Equal(dead, []string{"https://shop.example/gone.gif"}) || len(result.Rule("asset.broken").Unknown) != 2 {
		t.Errorf("these are dead: %v, and these unknown: %v", dead, result.Rule("asset.broken").Unknown)
	}
	if unasked := result.Checks[0].Unasked; unasked != 1 {
		t.Errorf("%d assets are unasked, want the other host's", unasked)
	}
}

// refusal records why a test was ended.
type refusal struct {
	testing.TB
	said []any
}

func (r *refusal) Fatalf(_ string, args ...any) {
	r.said = args
	panic(r)
}

func TestAChecksConfigIsRefusedIfItCannotBeMet(t *testing.T) {
	needy := audit.Rule{ID: "shop.fonts", Severity: audit.Error, Title: "Fonts", NeedsCheck: storage.CheckAssets, Check: func(*audit.Pass) {}}
	for want, config := range map[string]audittest.Config{
		"reaches only its handler": {Crawl: sitewalk.Options{Check: []storage.Check{storage.CheckOutside}}},
		"needs the assets check":   {Rules: []audit.Rule{needy}},
	} {
		t.Run(want, func(t *testing.T) {
			r := &refusal{TB: t}
			defer func() {
				if recover() != r || !strings.Contains(r.said[0].(error).Error(), want) {
					t.Errorf("the test ended with %v", r.said)
				}
			}()
			audittest.Handler(r, "https://shop.example", http.NotFoundHandler(), config)
		})
	}
}
