package main

import (
	"os"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestHTTPSOnAPlainPortIsToldAlikeEverywhere(t *testing.T) {
	url := strings.TrimSuffix(serve(t, new(editable).set("<title>A page</title>")), "/") + "/"
	mistaken := strings.Replace(url, "http", "https", 1)
	wantExit(t, "crawl --report audit.html "+mistaken, exitFailed, "Try: sitewalk crawl "+url)
	report, err := os.ReadFile("audit.html")
	if err != nil || !strings.Contains(string(report), "does not speak HTTPS") || strings.Contains(string(report), "Install a trusted") {
		t.Errorf("the report blames something else: %v", err)
	}

	succeed(t, "site add "+mistaken)
	succeed(t, "site cancel "+mistaken)
	wantExit(t, "crawl "+mistaken, exitFailed, "does not speak HTTPS")
	wantText(t, succeed(t, "site list"), "does not speak HTTPS", "--url "+url)
	if listed := decode[[]statedSite](t, succeed(t, "site list --json"))[0]; listed[0].Diagnosis.Cause != diagnosis.PlainHTTP {
		t.Errorf("the diagnosis is %+v", listed[0].Diagnosis)
	}

	wantExit(t, "site set "+mistaken+" --cadence 3 --url ftp://127.0.0.1", exitUsage, "URL")
	wantText(t, succeed(t, "site set "+mistaken+" --url "+url), "on request", "start at "+url+", and one is queued")
}

func TestSiteSetTakesAnotherHostAndPatterns(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "site add 127.0.0.1:1 --exclude /basket")
	site := decode[service.Site](t, succeed(t, "site set 127.0.0.1:1 --json --url 127.0.0.1:2 --exclude= --include /shop/"))[0]
	options := site.Settings.Options
	if site.Key != "127.0.0.1:2" || !site.Private || len(options.Exclude) != 0 || len(options.Include) != 1 {
		t.Errorf("it is %+v", site)
	}
	wantExit(t, "site crawl 127.0.0.1:1", exitFailed, "not found")
}

func TestASiteThatHasMovedIsKnownByItsNewHost(t *testing.T) {
	url := serve(t, new(editable).set("<title>A page</title>"))
	succeed(t, "crawl "+url)
	succeed(t, "site add "+url)
	wantText(t, succeed(t, "site set "+url+" --url 127.0.0.1:1"), strings.TrimPrefix(url, "http://")+": audit")
	wantText(t, succeed(t, "site crawl http://127.0.0.1:1/"), strings.TrimPrefix(url, "http://"))
	wantExit(t, "site add 127.0.0.1:1", exitFailed, "already added")
}

func TestACrawlOfTheNewHostJoinsTheSiteThatHasMoved(t *testing.T) {
	moved := serve(t, new(editable).set("<title>A page</title>"))
	url := serve(t, new(editable).set("<title>A page</title>"))
	host := func(url string) string { return strings.Trim(strings.TrimPrefix(url, "http:"), "/") }
	succeed(t, "crawl "+url)
	succeed(t, "site add "+url)
	succeed(t, "site set "+url+" --url "+moved)
	succeed(t, "crawl "+moved)
	wantText(t, succeed(t, "audit --site "+host(moved)), "Crawl 2 of "+host(url))
}
