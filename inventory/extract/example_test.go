package extract_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExamplePages() {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><h1>Felt hat</h1><p class="price">£19</p><ul><li>Red<li>Green</ul>`)
	}))
	defer shop.Close()
	ctx, store := context.Background(), memory.New()
	crawler, err := sitewalk.New(store, sitewalk.Options{AllowPrivate: true})
	if err != nil {
		log.Panic(err)
	}
	crawl, err := crawler.Crawl(ctx, shop.URL)
	if err != nil {
		log.Panic(err)
	}

	table, err := extract.Pages(ctx, store, crawl, extract.Query{Fields: []extract.Field{
		{Name: "price", Kind: extract.CSS, Expr: ".price"},
		{Name: "colours", Kind: extract.XPath, Expr: "//li", All: true},
	}})
	if err != nil {
		log.Panic(err)
	}
	for row, err := range table.Rows {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(row.Values[0], row.Values[1].Matches)
	}
	// Output: £19 [Red Green]
}
