package dashboard

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

// largeSite has pages of 400 words and 30 links, on 20 subjects. Each has one of some images, which are missing.
func largeSite(pages int) testsite.Routes {
	const images = 1000
	return testsite.Routes{"*": func(w http.ResponseWriter, r *http.Request) {
		var n int
		if _, err := fmt.Sscanf(r.URL.Path, "/p%d", &n); err != nil && r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		random := rand.New(rand.NewPCG(uint64(n), 0))
		var page strings.Builder
		fmt.Fprintf(&page, "<!doctype html><title>Page %d</title><p>", n)
		for range 400 {
			fmt.Fprintf(&page, "%c%cware%c ", 'a'+n%20, 'a'+random.IntN(26), 'a'+random.IntN(26))
		}
		fmt.Fprintf(&page, `<img src="/images/%d.png" alt="">`, n%images)
		for i := range 30 {
			fmt.Fprintf(&page, `<a href="/p%d">More</a> `, 1+(30*n+i)%(pages-1))
		}
		testsite.HTML(page.String())(w, r)
	}}
}

// BenchmarkPages serves each kind of page from SQLite, which has 10,000 sites and a crawl of 10,000 pages.
func BenchmarkPages(b *testing.B) {
	const size = 10_000
	ctx := b.Context()
	store, err := sqlite.Open(ctx, filepath.Join(b.TempDir(), "sitewalk.db"))
	must(b, err)
	defer store.Close()
	svc, err := service.New(store, service.Config{Wiring: sitewalk.Wiring{Transport: testsite.New(b, largeSite(size)).Transport()}})
	must(b, err)
	_, err = svc.Add(ctx, shop, "http://"+shop, service.Settings{Options: sitewalk.Options{Check: []storage.Check{storage.CheckAssets}}})
	must(b, err)
	tickets, err := svc.Due(ctx)
	must(b, err)
	_, err = svc.Work(ctx, tickets[0])
	must(b, err)
	for i := range size - 1 {
		_, err := svc.Add(ctx, "", fmt.Sprintf("site-%d.example", i), service.Settings{})
		must(b, err)
	}
	handler := New(svc, Config{})
	for _, page := range []struct{ name, address, says string }{
		{"sites", "", "Next →"},
		{"sites filtered", "?q=site-9998", "site-9998.example"},
		{"progress", address("progress", shop), "10,000 pages"},
		{"overview", address("site", shop), "10,000 URLs"},
		{"fixes", address("fixes", shop), "Not tracked yet"},
		{"findings", address("findings", shop), "10,000 pages"},
		{"page", address("page", shop) + "&url=/p5000", "Page 5000"},
		{"checks", address("checks", shop), "/images/"},
		{"search", address("search", shop) + "&q=aawarea", "<mark>"},
		{"report", address("report", shop), "What to fix first"},
		{"kept report", address("report", shop), "What to fix first"},
	} {
		b.Run(page.name, func(b *testing.B) {
			get := func() {
				answer := httptest.NewRecorder()
				handler.ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodGet, "/"+page.address, nil))
				if !strings.Contains(answer.Body.String(), page.says) {
					b.Fatalf("it answered %d without %q", answer.Code, page.says)
				}
			}
			if page.name == "kept report" {
				get()
			}
			for b.Loop() {
				if page.name == "report" {
					handler = New(svc, Config{}) // It has kept nothing.
				}
				get()
			}
		})
	}
}
