package report

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func checking(checks ...storage.Check) sitewalk.Options { return sitewalk.Options{Check: checks} }

func TestTheReportSaysWhatWentUnchecked(t *testing.T) {
	for want, options := range map[string]sitewalk.Options{
		"Not checked: assets and outside links. <code>sitewalk audit --check assets,outside --site ": {},
		"Not checked: outside links. <code>sitewalk audit --check outside --site ":                   checking(storage.CheckAssets),
		"Not checked: assets and outside links.</p>":                                                 {Keep: sitewalk.KeepMinimal},
	} {
		if source := crawled(t, Tree(1, 1), options).audited().report().source; !strings.Contains(source, want) {
			t.Errorf("the report lacks %q", want)
		}
	}
	both := crawled(t, Tree(1, 1), checking(storage.CheckAssets, storage.CheckOutside)).audited().report()
	if strings.Contains(both.source, "Not checked") {
		t.Error("a crawl with both checks has something unchecked")
	}
}

func TestWhatCouldNotBeToldIsListedApartAndBounded(t *testing.T) {
	routes := Routes{"/robots.txt": Status(http.StatusNotFound), "*": Status(http.StatusForbidden)}
	routes["closed.example/robots.txt"] = Text("User-agent: *\nDisallow: /")
	routes["gone.example/"] = Status(http.StatusGone)
	targets := []string{"http://closed.example/", "http://gone.example/"}
	for n := range maxDoubtHosts + 2 {
		targets = append(targets, fmt.Sprintf("http://host%d.example/page", n))
	}
	for n := range maxDoubtURLs + 1 {
		targets = append(targets, fmt.Sprintf("http://host7.example/%d?<img/src=x>", n))
	}
	routes[home] = Links(targets...)
	d := crawled(t, routes, checking(storage.CheckOutside)).audited().report()

	d.says("checks", "Outside links: could not tell", "28 URLs: the server turned the request away", "host7.example 7 URLs",
		"And 2 more.", "And 2 more hosts.", "1 URL: robots.txt disallows the request")
	d.neverSays("checks", "gone.example", "host9.example")
	if loaded := d.find(func(node *html.Node) bool { return attribute(node, "src") != "" }); len(loaded) > 0 {
		t.Errorf("a %s element loads something", loaded[0].Data)
	}
}

func TestACheckThatStoppedEarlySaysSo(t *testing.T) {
	options := checking(storage.CheckAssets)
	options.MaxChecks = 1
	d := crawled(t, demoSite(), options).audited().report()
	d.says("checks", "Not asked", "--max-checks", "sitewalk audit --check assets --site")
}
