package main

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

func TestCommandsDescribeTheSite(t *testing.T) {
	succeed(t, "crawl "+serve(t, demo.Handler()))
	for line, wants := range map[string][]string{
		"facts":                                 {"20 pages", "Sections", "/shop/", "Languages"},
		"pages --limit 2":                       {"SCORE", "and 18 more"},
		"orphans":                               {"No link from any page that was read: 1 page", "found by sitemap"},
		"page /":                                {"Outcome", "\n# "},
		"page /delivery-and-returns":            {"broken (404)"},
		"links /":                               {"links on /", "broken (404)"},
		"links /delivery-and-returns --inbound": {"from 23 pages to"},
		"anchors /shop/":                        {"/shop/ has ", "in content"},
	} {
		wantText(t, succeed(t, line), wants...)
	}
	if list := decode[inventory.PageList](t, succeed(t, "pages --json --order depth --limit 3"))[0]; len(list.Pages) != 3 ||
		*list.Pages[0].Depth != 0 || list.Total != 20 {
		t.Errorf("the pages are %+v", list)
	}
	if facts := decode[inventory.FactSheet](t, succeed(t, "facts --json --kind language"))[0].Facts; len(facts) != 1 {
		t.Errorf("the languages are %+v", facts)
	}
	wantText(t, succeed(t, "pages --json --language xx"), "[]")
	for line, want := range map[string]int{
		"facts --kind fax": exitUsage, "pages --order size": exitUsage,
		"page": exitUsage, "links /never": exitFailed, "anchors /never": exitFailed,
	} {
		if code, _, stderr := command(t, "", strings.Fields(line)...); code != want {
			t.Errorf("sitewalk %s: exit code %d, want %d: %s", line, code, want, stderr)
		}
	}
}

func TestSiteTextInAnswersCannotControlATerminal(t *testing.T) {
	const loud = "a\x1b[31m\u202eb"
	succeed(t, "crawl "+serve(t, testsite.HTML("<title>"+loud+"</title><h1>"+loud+`</h1><a href="/a">`+loud+"</a>")))
	for _, line := range []string{"facts", "pages", "page /", "links /", "anchors /a"} {
		if out := succeed(t, line); strings.ContainsAny(out, "\x1b\u202e") || !strings.Contains(out, "[31m") {
			t.Errorf("sitewalk %s printed %q", line, out)
		}
	}
}

func TestAFullURLChoosesAmongSites(t *testing.T) {
	site := testsite.HTML(`<title>Page</title><a href="/a">A</a>`)
	one, other := serve(t, site), serve(t, site)
	succeed(t, "crawl "+one)
	succeed(t, "crawl "+other)
	for _, line := range []string{"page ", "links ", "anchors ", "pages --prefix "} {
		wantText(t, succeed(t, line+other+"/a --json"), other+"/a")
	}
	succeed(t, "suggest --to "+other+"/a")
	wantText(t, succeed(t, "page "+strings.TrimPrefix(other, "http://")), other+"/")
	for url, want := range map[string]string{"/a": "choose one with --site", "https://elsewhere.test/a": "has no site that"} {
		_, _, stderr := command(t, "", "page", url)
		wantText(t, stderr, want)
	}
}
