package segment_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleAdd() {
	news := segment.Segment{Name: "News", Patterns: []string{"/blog/", `/press/\d+`}}
	news, err := segment.Add(context.Background(), memory.New(), "example.com", news)
	if err != nil {
		log.Fatal(err)
	}
	selection, err := news.Selection()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(selection.Has("https://example.com/press/7"), selection.Has("https://example.com/shop/"))
	// Output: true false
}
