package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestAPreviewBuiltForTheLiveAddressIsRead(t *testing.T) {
	published := &release{}
	live := serve(t, published)
	succeed(t, "crawl "+live+" --site live"+quickly)
	asked := published.requests.Load()
	const gate = " --against live --fail-on error"
	for _, folder := range []string{"", "/pr-7"} {
		sound := deploy(t, &release{builtFor: live, folder: folder}) + "/"
		succeed(t, "crawl "+sound+" --site staging"+gate+quickly)
		wantNoChanges(t)
		broken := deploy(t, &release{builtFor: live, folder: folder, gone: "/bells"}) + "/"
		wantExit(t, "crawl "+broken+" --site broken"+gate+quickly, 3, "matched")
		wantText(t, succeed(t, "findings change.indexability --site broken"), "/bells")
	}
	succeed(t, "crawl "+deploy(t, &release{builtFor: live, gone: "/bells"})+" --site plain"+quickly)
	wantExit(t, "audit --site plain"+gate, 1, "crawl it as a preview")
	if published.requests.Load() != asked {
		t.Error("the live site was requested")
	}
}

func TestAPreviewThatBansCrawlersSaysWhatToDo(t *testing.T) {
	staging := serve(t, &release{robots: "User-agent: *\nDisallow: /\n"})
	wantExit(t, "crawl "+staging+" --as-live https://example.com"+quickly, 1, "--ignore-robots")
}

func TestFilesToPublishAreWrittenForTheLiveAddress(t *testing.T) {
	staging := serve(t, &release{header: "noindex", noindex: "/bikes"})
	succeed(t, "crawl "+staging+quickly)
	for _, name := range []string{"sitemap", "llms-txt"} {
		file := succeed(t, name+" --as-live https://example.com")
		if !strings.Contains(file, "https://example.com/bells") || strings.Contains(file, "/bikes") || strings.Contains(file, staging) {
			t.Errorf("%s writes:\n%s", name, file)
		}
	}
}

func TestTheSummaryTellsNewAndMendedLinksOfOneCauseApart(t *testing.T) {
	shop := func(dead ...string) http.Handler {
		menu, routes := "", http.NewServeMux()
		paths := testsite.Paths(12)
		for _, path := range append(dead, paths...) {
			menu += `<a href="` + path + `">Go</a> `
		}
		for _, path := range paths {
			page := "<title>Page " + path + "</title><nav>" + menu + "</nav><main><p>" + strings.Repeat(path+" text ", 60)
			routes.Handle(path, testsite.HTML(page))
		}
		routes.Handle("/{$}", testsite.HTML("<title>Home</title><nav>"+menu+"</nav>"))
		return routes
	}
	succeed(t, "crawl "+serve(t, shop("/stays", "/mended"))+" --site live"+quickly)
	staging := httptest.NewServer(shop("/stays", "/new1", "/new2"))
	defer staging.Close()
	wantExit(t, "crawl "+staging.URL+" --site staging --against live --fail-on error"+quickly, 3, "matched")
	summary := succeed(t, "export findings --site staging --format markdown")
	wantText(t, summary, "/new1", "among others", "### Resolved in part", "/mended")
	if strings.Contains(summary, "/stays") {
		t.Errorf("an old link is listed as new:\n%s", summary)
	}
}
