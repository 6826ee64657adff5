package publish_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const origin = "https://example.com"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func crawl(t *testing.T, store storage.Storage, options sitewalk.Options, routes testsite.Routes) *archive.Crawl {
	t.Helper()
	crawler, err := sitewalk.New(store, options)
	must(t, err)
	crawled, err := crawler.With(sitewalk.Wiring{Transport: testsite.New(t, routes).Transport()}).Crawl(t.Context(), origin)
	must(t, err)
	return crawled
}

// page is a page of the site "Acme" with some text of its own.
func page(title, head, body string) http.HandlerFunc {
	return testsite.HTML(fmt.Sprintf(`<!doctype html><html lang="en"><title>%s | Acme</title>%s<main><h1>%[1]s</h1>%[3]s</main>`,
		title, head, body))
}

func prose(subject string) string {
	return fmt.Sprintf("<p>This is all that we know about %s, and it took us many years to learn so much of %[1]s.</p>", subject)
}

func menu(targets ...string) string {
	links := ""
	for _, target := range targets {
		links += fmt.Sprintf(`<a href="%s">go</a> `, target)
	}
	return "<nav>" + links + "</nav>"
}
