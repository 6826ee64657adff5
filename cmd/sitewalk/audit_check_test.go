package main

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// mugShop is a site with two images and three outside links, and the last request for each path.
type mugShop struct {
	url string
	// seen maps a path to its header.
	seen sync.Map
}

func serveMugShop(t *testing.T, picture http.HandlerFunc) *mugShop {
	s := new(mugShop)
	routes := func(handlers testsite.Routes) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.seen.Store(r.URL.Path, r.Header)
			if handler := handlers[r.URL.Path]; handler != nil {
				handler(w, r)
			} else {
				http.NotFound(w, r)
			}
		})
	}
	other := httptest.NewServer(routes(testsite.Routes{"/partner": testsite.HTML("Hello"), "/members": testsite.Status(http.StatusForbidden)}))
	t.Cleanup(other.Close)
	page := `<img src="/mug.gif" alt="A mug"><img src="/gone.gif" alt="A jug">`
	for _, path := range []string{"/partner", "/members", "/closed"} {
		page += `<a href="` + strings.Replace(other.URL, "127.0.0.1", "localhost", 1) + path + `">A friend of ours</a>`
	}
	s.url = serve(t, routes(testsite.Routes{"/": testsite.HTML(page), "/mug.gif": picture}))
	return s
}

func (s *mugShop) header(path string) http.Header {
	seen, _ := s.seen.Load(path)
	header, _ := seen.(http.Header)
	return header
}

var gif = testsite.Respond(http.StatusOK, "GIF89a", "Content-Type: image/gif")

// advised returns the arguments of the first audit command that an output gives.
func advised(t *testing.T, output string) string {
	t.Helper()
	match := regexp.MustCompile(`"sitewalk (audit [^"]*)"`).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("the output gives no command:\n%s", output)
	}
	return match[1]
}

func TestTheSummaryGivesTheCommandThatChecksTheRest(t *testing.T) {
	site := serveMugShop(t, gif)
	succeed(t, "crawl --db shop.db --site first "+site.url)
	summary := succeed(t, "crawl --db shop.db --site second --agent ShopBot "+site.url)
	wantText(t, summary,
		`Not checked      assets and outside links; "sitewalk audit --check assets,outside --db shop.db --site second" checks them`)
	if site.header("/mug.gif") != nil || site.header("/partner") != nil {
		t.Error("a crawl without --check requested an asset or an outside link")
	}

	wantText(t, succeed(t, advised(t, summary)),
		"Assets           1 alive, 1 dead\n", "Outside links    1 alive, 1 dead, 1 could not tell\n", "(asset.broken)", "(outside.broken)")
	if agent := site.header("/partner").Get("User-Agent"); !strings.Contains(agent, "ShopBot") {
		t.Errorf("the check did not go by the crawl's agent, but by %q", agent)
	}
	wantText(t, succeed(t, "page / --db shop.db --site second"), "image /gone.gif: HTTP 404", "Could not tell", "/members: HTTP 403")
	wantText(t, succeed(t, "page / --json --db shop.db --site second"), `"not_alive"`, `"verdict": "dead"`)
	wantText(t, succeed(t, "crawl --db shop.db --site second --check outside "+site.url), "1 alive (1 cached)", "Not checked      assets;")
}

func TestCheckForgivesCaseSpacesAndRepeats(t *testing.T) {
	site := serveMugShop(t, gif)
	succeed(t, "crawl "+site.url)
	code, stdout, stderr := command(t, "", "audit", "--json", "--check", " Outside, ASSETS", "--check", "assets")
	if code != 0 {
		t.Fatal(stderr)
	}
	checks := decode[auditOutput](t, stdout)[0].Checks
	if len(checks) != 2 || checks[0].Check != storage.CheckAssets || checks[0].Dead != 1 || checks[1].Unknown != 1 {
		t.Errorf("the checks are %+v", checks)
	}
}

func TestAMisusedCheckGetsOneLine(t *testing.T) {
	site := serveMugShop(t, gif)
	succeed(t, "crawl "+site.url)
	for line, want := range map[string]string{
		"crawl URL --check images":                     "it is not assets, outside, assets,outside or none",
		"crawl URL --check=":                           "it is not assets",
		"crawl URL --max-checks 5":                     "--max-checks needs --check",
		"crawl URL --check assets --profile site-read": "site read",
		"audit --gap 1s":                               "--gap needs --check",
		"audit --check outside --check-again-after 0":  "it must be more than 0",
	} {
		code, _, stderr := command(t, "", strings.Fields(strings.Replace(line, "URL", site.url, 1))...)
		if code != exitUsage || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit code %d, want %q in: %s", line, code, want, stderr)
		}
	}
}

func TestACheckAtItsLimitSaysHowToGoOn(t *testing.T) {
	summary := succeed(t, "crawl --check outside --max-checks 2 "+serveMugShop(t, gif).url)
	wantText(t, summary, "1 not asked", `(--max-checks); "sitewalk audit --check outside" goes on`)
	wantText(t, succeed(t, advised(t, summary)), "1 dead, 1 could not tell\n")
}

func TestASignedInCrawlNeedsItsHeaderAgain(t *testing.T) {
	site := serveMugShop(t, gif)
	const header = "--header Authorization:k3Jd82hsLq09xPzt"
	succeed(t, "crawl "+header+" "+site.url)
	code, _, stderr := command(t, "", "audit", "--check", "assets")
	if code != exitUsage || !strings.Contains(stderr, "--header") || site.header("/mug.gif") != nil {
		t.Errorf("without the header: exit code %d: %s", code, stderr)
	}
	succeed(t, "audit --check assets,outside "+header)
	if site.header("/mug.gif").Get("Authorization") == "" || site.header("/partner").Get("Authorization") != "" {
		t.Errorf("the site got %v, and the other host %v", site.header("/mug.gif"), site.header("/partner"))
	}
}

func TestAnInterruptedCheckGoesOn(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	site := serveMugShop(t, testsite.InTurn(func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	}, gif))
	succeed(t, "crawl "+site.url)
	var output bytes.Buffer
	if code := run(ctx, []string{"audit", "--check", "assets"}, nil, &output, &output); code != exitFailed {
		t.Errorf("the exit code is %d", code)
	}
	wantText(t, output.String(), "the same command goes on")
	wantText(t, succeed(t, "audit"), `it was stopped before its end; "sitewalk audit --check assets" goes on`)
	wantText(t, succeed(t, "audit --check assets"), "1 alive, 1 dead\n")
}
