package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

// release is one deployment of a small shop, which names its own address in every way.
type release struct {
	folder, head, header, robots string
	// canonical is the address in its canonicals, its sitemap and one link. Default: its own.
	canonical string
	// builtFor is the address in all its links too.
	builtFor string
	password bool
	// noindex and gone are the paths of a page that is so.
	noindex, gone string
	requests      atomic.Int64
}

func (s *release) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	own := "http://" + r.Host + s.folder
	if s.builtFor != "" {
		own = s.builtFor
	}
	canonical := own
	if s.canonical != "" {
		canonical = s.canonical
	}
	path, inFolder := strings.CutPrefix(r.URL.Path, s.folder)
	switch _, _, signedIn := r.BasicAuth(); {
	case s.password && !signedIn:
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/robots.txt" && s.robots != "":
		fmt.Fprint(w, s.robots)
	case r.URL.Path == "/robots.txt" && s.head != "":
		fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
	case r.URL.Path == "/robots.txt":
		fmt.Fprintf(w, "User-agent: *\nDisallow: /private\nSitemap: %s/sitemap.xml\n", own)
	case inFolder && path == "/sitemap.xml" && s.head == "":
		testsite.Sitemap(canonical+"/", canonical+"/bikes", canonical+"/bells")(w, r)
	case path == "/old":
		http.Redirect(w, r, canonical+"/bells", http.StatusMovedPermanently)
	case !inFolder || path == s.gone || !slices.Contains([]string{"/", "/bikes", "/bells", "/private"}, path):
		http.NotFound(w, r)
	default:
		head := s.head
		if path == s.noindex {
			head += `<meta name=robots content=noindex>`
		}
		if s.header != "" {
			w.Header().Set("X-Robots-Tag", s.header)
		}
		fmt.Fprintf(w, `<!doctype html><html lang=en><title>The shop's page %[3]s</title>%[4]s<link rel=canonical href="%[2]s%[3]s">
<meta property=og:url content="%[1]s%[3]s"><link rel=alternate hreflang=en href="%[2]s%[3]s">
<script type=application/ld+json>{"@context":"https://schema.org","@type":"WebSite","name":"Shop","url":"%[5]s"}</script>
<main><h1>Page %[3]s</h1><p>Find us at %[1]s%[3]s, and <b>read on</b>. %[7]s</p><a href="%[1]s/">Home</a> <a href="%[1]s/bikes">Bikes</a>
<a href="%[2]s/bells">Bells</a> <a href="%[1]s/old">Old</a> <a href="%[1]s/private">Private</a> <a href="%[1]s/lost">Lost</a>
<a href="https://share.test/?u=%[6]s">Share</a></main>`,
			own, canonical, path, head, strings.ReplaceAll(own+path, "/", `\/`), url.QueryEscape(own+path), strings.Repeat(path+" words ", 60))
	}
}

func deploy(t *testing.T, s *release) string {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL + s.folder
}

const quickly = " --allow-private --gap 0 -q"

func wantNoChanges(t *testing.T) {
	t.Helper()
	for _, entry := range decode[inventory.Changes](t, succeed(t, "changes --site staging --against live --json"))[0].Entries {
		t.Errorf("%s: %s", entry.Kind, entry.Summary)
	}
}

func TestAPreviewOfTheSameSitePassesTheGate(t *testing.T) {
	published := &release{}
	live := serve(t, published)
	succeed(t, "crawl "+live+" --site live"+quickly)
	asked := published.requests.Load()
	for name, test := range map[string]struct {
		*release
		flags, setAside string
	}{
		"a twin":             {&release{}, "", "as if published"},
		"a meta tag":         {&release{head: `<meta name=robots content="noindex, nofollow">`}, "", "its lack of a sitemap"},
		"a header":           {&release{header: "none"}, "", "the noindex on all"},
		"a ban":              {&release{robots: "User-agent: *\nDisallow: /\n"}, " --ignore-robots", "its robots.txt"},
		"a folder":           {&release{folder: "/pr-7"}, " --include /pr-7/", "/pr-7/ is shown"},
		"a folder's sitemap": {&release{folder: "/pr-7", robots: "User-agent: *\nDisallow: /\n"}, " --ignore-robots", "its robots.txt"},
		"the live addresses": {&release{canonical: live}, "", "as if published"},
		"a password":         {&release{password: true}, "", "as if published"},
	} {
		t.Run(name, func(t *testing.T) {
			start := deploy(t, test.release) + "/"
			if test.password {
				start = strings.Replace(start, "//", "//tester:opensesame@", 1)
			}
			out := succeed(t, "crawl "+start+" --site staging --against live --fail-on notice"+quickly+test.flags)
			wantText(t, out, test.setAside, "Since crawl 1 of live: 0 new findings, 0 resolved")
			wantNoChanges(t)
			succeed(t, "delete --site staging --crawl "+fmt.Sprint(decode[inventory.Changes](t,
				succeed(t, "changes --site staging --against live --json"))[0].After.ID))
		})
	}
	if published.requests.Load() != asked {
		t.Error("the live site was requested")
	}
}

func TestTheGateFailsOnWhatAReleaseBreaks(t *testing.T) {
	live := serve(t, &release{})
	succeed(t, "crawl "+live+" --site live"+quickly)
	before := succeed(t, "findings --site live")
	succeed(t, "crawl "+deploy(t, &release{header: "noindex", noindex: "/bikes", gone: "/bells"})+" --site staging"+quickly)
	own := succeed(t, "findings --site staging")

	const gate = "audit --site staging --against live --fail-on error"
	code, _, stderr := command(t, "", strings.Fields(gate)...)
	if code != 3 {
		t.Fatalf("exit code %d: %s", code, stderr)
	}
	wantText(t, stderr, "crawl 1 of live")
	wantText(t, succeed(t, "findings change.indexability --site staging"), "/bikes", "/bells")
	wantText(t, succeed(t, "export findings --site staging"), live+"/bikes")
	succeed(t, "report r.html --site staging")
	report, _ := os.ReadFile("r.html")
	wantText(t, string(report), "as if published at", "Compared with crawl 1 of live")
	if after := succeed(t, "findings --site live"); after != before {
		t.Errorf("the live site's findings became:\n%s", after)
	}

	const waiver = " --reason meant --until 9d --site "
	succeed(t, "fix waive link.broken"+waiver+"live")
	for _, rule := range []string{"change.indexability", "http.4xx", "redirect.broken"} {
		command(t, "", strings.Fields("fix waive "+rule+waiver+"staging")...)
	}
	wantText(t, succeed(t, gate), "Waived")

	for _, rule := range []string{"change.indexability", "http.4xx", "redirect.broken"} {
		command(t, "", "fix", "close", rule, "--site", "staging")
	}
	succeed(t, "audit --site staging")
	if again := succeed(t, "findings --site staging"); again != own {
		t.Errorf("the preview's own findings became:\n%s\nwant:\n%s", again, own)
	}
}

func TestACheckOfAPreviewSparesTheLiveSite(t *testing.T) {
	published := &release{}
	live := serve(t, published)
	staging := httptest.NewServer(testsite.HTML(`<img src="` + live + `/a.png"><a href="` + live + `/bells">Bells</a>`))
	defer staging.Close()
	wantText(t, succeed(t, "crawl "+staging.URL+" --check assets,outside --as-live "+live+quickly), "2 pages")
	succeed(t, "audit --check assets,outside --as-live "+live)
	if n := published.requests.Load(); n != 0 {
		t.Errorf("the live site had %d requests", n)
	}
}

func TestWordPressAgainstItsStaging(t *testing.T) {
	live, staging := testsite.RealSite(t, "SITEWALK_WORDPRESS"), testsite.RealSite(t, "SITEWALK_STAGING")
	t.Chdir(t.TempDir())
	succeed(t, "crawl "+live+" --site live"+quickly)
	wantText(t, succeed(t, "crawl "+staging+" --site staging --against live --fail-on warning"+quickly), "0 new findings")
	wantNoChanges(t)
}
