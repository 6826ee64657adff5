package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestFilesToPublishAndForPipelines(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Acme</title><a href="/a">A</a> <a href="/gone">B</a>`)
	})
	mux.HandleFunc("/a", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Anvils</title><p>Heavy.`)
	})
	url := serve(t, mux)
	succeed(t, "crawl --max-pages 1 "+url)
	succeed(t, "crawl "+url)

	sitemap := succeed(t, "sitemap")
	wantText(t, sitemap, "<loc>"+url+"/a</loc>")
	wantText(t, succeed(t, "sitemap --out public/maps --json"), `"files"`, `"entries"`)
	wantText(t, succeed(t, "llms-txt --name Forge"), "# Forge\n", "- [Anvils]("+url+"/a)")
	wantText(t, succeed(t, "export findings --format markdown"), "### ", "/gone")

	for line, want := range map[string]string{
		"sitemap --crawl 1 --out public/maps":               "1 --allow-incomplete",
		"sitemap --crawl 1 --allow-incomplete":              "0 Pages may be missing",
		"sitemap --base /nothing/ --out public/maps":        "1 there is no page to list",
		"sitemap --out sitemap.xml":                         "2 takes the folder",
		"export pages --format junit":                       "2 is for findings",
		"export findings --fail-on error":                   "2 are for --format junit",
		"export findings --format junit --only-new":         "2 needs --fail-on",
		"export findings --format junit --fail-on error":    "3 matched 1 finding",
		"export findings --format markdown --fail-on error": "3 matched 1 finding",
	} {
		code, _, stderr := command(t, "", strings.Fields(line)...)
		if fmt.Sprint(code) != want[:1] || !strings.Contains(stderr, want[2:]) {
			t.Errorf("sitewalk %s: exit code %d: %s", line, code, stderr)
		}
	}
	if kept, err := os.ReadFile("public/maps/sitemap.xml"); err != nil || string(kept) != sitemap {
		t.Errorf("after runs that failed, the file has %q (%v)", kept, err)
	}
}

func TestPipelineReportsFollowAReleaseGate(t *testing.T) {
	site := func(home string) http.Handler {
		mux := http.NewServeMux()
		mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><title>Acme</title>"+home) })
		return mux
	}
	live := serve(t, site(`<a href="/old">A</a>`))
	staging := serve(t, site(`<meta name="robots" content="noindex"><a href="/old">A</a> <a href="/new">B</a>`))
	succeed(t, "crawl --site live "+live)
	for _, step := range []struct{ line, want string }{
		{"crawl --against live --as-live " + live + " " + staging, "/new"},
		{"export findings --format junit", `<failure message="Links to /new,`},
		{"export findings --format markdown", "Compared with `crawl 1 of live`"},
	} {
		code, stdout, stderr := command(t, "", strings.Fields(step.line+" --site staging --fail-on error")...)
		if code != exitFound || !strings.Contains(stderr, "matched 1 ") {
			t.Errorf("sitewalk %s: exit code %d: %s", step.line, code, stderr)
		}
		wantText(t, stdout, step.want)
	}
}
