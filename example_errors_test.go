package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleStartError() {
	mux := http.NewServeMux()
	mux.Handle("/{$}", http.RedirectHandler("https://new.example/", http.StatusMovedPermanently))
	site := httptest.NewServer(mux)
	defer site.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	_, err = crawler.Crawl(context.Background(), site.URL)
	if failure, ok := errors.AsType[*sitewalk.StartError](err); ok {
		fmt.Println(failure.Reason, failure.Status, failure.RedirectsTo)
	}
	// Output: out_of_scope 301 https://new.example/
}

func ExampleValidateGraph() {
	pages := []sitewalk.GraphPage{{URL: "/"}, {URL: "/about"}, {URL: "/about"}}
	fmt.Println(sitewalk.ValidateGraph("/home", slices.Values(pages)))
	// Output: invalid link graph: the home "/home" is not among the pages; "/about" is given twice
}

func ExampleDuplicateIndex() {
	index, err := sitewalk.NewDuplicateIndex(0.5)
	if err != nil {
		panic(err)
	}
	for url, text := range map[string]string{
		"/delivery": "Free delivery on every order.",
		"/offers":   "Free delivery on every order this week.",
		"/returns":  "Returns within thirty days.",
	} {
		if err := index.Add(url, sitewalk.Sign(text)); err != nil {
			panic(err)
		}
	}
	near, err := index.Near(sitewalk.Sign("Returns within thirty days, always."))
	if err != nil {
		panic(err)
	}
	fmt.Println(near)
	fmt.Println(index.Groups())
	// Output:
	// [{/returns 0.75}]
	// [[/delivery /offers]]
}
