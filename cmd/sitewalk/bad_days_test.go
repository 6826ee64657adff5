package main

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// serveChanging serves a site of 41 pages, with whatever routes are stored in their place.
func serveChanging(t *testing.T) (url string, instead *atomic.Pointer[testsite.Routes]) {
	instead = new(atomic.Pointer[testsite.Routes])
	instead.Store(&testsite.Routes{})
	usual := testsite.Tree(41, 40)
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		routes := *instead.Load()
		for _, handler := range []http.HandlerFunc{routes[r.URL.Path], routes["*"], usual[r.URL.Path], http.NotFound} {
			if handler != nil {
				handler(w, r)
				return
			}
		}
	})), instead
}

func exitsWith(t *testing.T, line string, want int) (stdout, stderr string) {
	t.Helper()
	code, stdout, stderr := command(t, "", strings.Fields(line)...)
	if code != want {
		t.Errorf("%s exits with %d, want %d:\n%s%s", line, code, want, stdout, stderr)
	}
	return stdout, stderr
}

func TestMaintenanceChangesNothingUntilItIsAccepted(t *testing.T) {
	url, instead := serveChanging(t)
	gate := "crawl " + url + " --fail-on error"
	exitsWith(t, gate, 0)
	exitsWith(t, gate, 0)
	instead.Store(&testsite.Routes{"*": testsite.HTML("<title>Down for maintenance</title><p>Back soon.")})
	stdout, stderr := exitsWith(t, gate, 1)
	wantText(t, stdout, "Not taken for the site: it found 0 real pages where crawl 2 knew of 41",
		"sitewalk accept --crawl 3", "Not compared with crawl 2")
	wantText(t, stderr, "could not judge the site")
	exitsWith(t, "audit --fail-on error", 1)
	stdout, stderr = exitsWith(t, "search page", 0)
	wantText(t, stdout+stderr, "/p1", "This is crawl 2. Crawl 3 is newer, but is not taken for the site")
	wantText(t, succeed(t, "changes"), "Crawl 3 is not taken for the site", "unknown 41")
	succeed(t, "prune --keep 1")
	wantText(t, succeed(t, "crawls"), "suspect (it found 0 real pages", " 41 ")

	wantText(t, succeed(t, "accept"), "Crawl 3", "is taken for the site")
	wantText(t, succeed(t, "changes"), "removed 40")
	wantText(t, succeed(t, "prune --keep 1"), "Deleted 1 crawl")
}

func TestAGateDoesNotPassOnASecondTry(t *testing.T) {
	url, instead := serveChanging(t)
	gate := "crawl " + url + " --fail-on error --only-new"
	exitsWith(t, gate, 0)
	instead.Store(&testsite.Routes{"/p7": http.NotFound})
	for range 2 {
		_, stderr := exitsWith(t, gate, 3)
		wantText(t, stderr, "since crawl 1")
	}
	exitsWith(t, gate+" --max-pages 5000", 3)
	instead.Store(&testsite.Routes{})
	exitsWith(t, gate, 0)
	exitsWith(t, gate+" --max-pages 3", 0)
}

func TestAWaiverSaysWhatItCovers(t *testing.T) {
	url, instead := serveChanging(t)
	untitled := testsite.HTML(`<p>This is page<a href="/">Home</a>`)
	instead.Store(&testsite.Routes{"/p1": untitled})
	succeed(t, "crawl "+url)
	const waive = "fix waive title.missing --reason frames --until 9d"
	wantText(t, succeed(t, waive), "Covers this finding on this page, and future ones too")
	wantText(t, succeed(t, waive+" --reach shown"), "Covers this finding on this page, and no later ones")
	exitsWith(t, waive+" --reach some", 2)
	instead.Store(&testsite.Routes{"/p1": untitled, "/p2": untitled})
	stdout, _ := exitsWith(t, "crawl "+url+" --fail-on error", 3)
	wantText(t, stdout, "and 1 more waived")
}

func TestAnAuditWithAProgramsOwnRulesIsNotReplacedUnasked(t *testing.T) {
	url, _ := serveChanging(t)
	succeed(t, "crawl "+url)
	own := audit.Rule{ID: "shop.closed", Severity: audit.Error, Title: "Closed", Check: func(p *audit.Pass) {
		p.Report(audit.Fault{URL: p.Crawl().Home, Message: "The shop is closed"})
	}}
	err := withStore(t, func(store storage.Storage) error {
		crawls := archive.New(store)
		site, err := crawls.FindSite(t.Context(), archive.SiteQuery{})
		if err != nil {
			return err
		}
		crawl, err := crawls.Latest(t.Context(), site)
		if err != nil {
			return err
		}
		auditor, err := audit.New(store, audit.Options{}, own)
		if err == nil {
			_, err = auditor.Audit(t.Context(), crawl)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	wantExit(t, "audit", exitFailed, "shop.closed")
	wantText(t, succeed(t, "findings"), "The shop is closed")
	wantExit(t, "audit --replace --fail-on error", 0, "")
}
