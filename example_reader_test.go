package sitewalk_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// A reader makes a site's text files searchable.
func ExampleReader() {
	ctx := context.Background()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		files := map[string]string{"/": `<html><a href="/notes.txt">Notes</a>`, "/notes.txt": "Oil the chain monthly."}
		fmt.Fprint(w, files[r.URL.Path])
	}))
	defer site.Close()

	text := sitewalk.Reader{Read: func(_ context.Context, _ string, body []byte) (sitewalk.Document, error) {
		return sitewalk.Document{Text: string(body)}, nil
	}}
	store := memory.New()
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawl, err := crawler.With(sitewalk.Wiring{Readers: map[string]sitewalk.Reader{"text/plain": text}}).Crawl(ctx, site.URL)
	if err != nil {
		panic(err)
	}
	hits, err := inventory.New(store, inventory.Config{}).Search(ctx, crawl, inventory.Query{Text: "chain"})
	if err != nil {
		panic(err)
	}
	fmt.Println(strings.TrimPrefix(hits[0].URL, site.URL))
	// Output: /notes.txt
}
