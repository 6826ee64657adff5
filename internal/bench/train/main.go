// Command train makes the model that tells main content from the rest of a page, and scores it by cross-validation.
//
//	go run ./train WCXB_FOLDER                                 prints the scores
//	go run ./train -write ../classify/model.json WCXB_FOLDER   trains on every page
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/bench/wcxb"
	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/content"
)

func main() {
	write := flag.String("write", "", "train on every page, and write the model to this `file`")
	flag.Parse()
	examples, err := load(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	if *write == "" {
		fmt.Println(crossValidate(examples))
		return
	}
	model, _ := json.Marshal(train(examples)) // It is numbers and valid strings.
	if err := os.WriteFile(*write, model, 0o644); err != nil {
		log.Fatal(err)
	}
}

// load returns the pages in order of domain.
func load(folder string) ([]*example, error) {
	pages, err := wcxb.Load(folder)
	if err != nil {
		return nil, err
	}
	examples := make([]*example, len(pages))
	for i := range pages {
		if examples[i], err = readExample(&pages[i]); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(examples, func(a, b *example) int { return cmp.Compare(a.domain, b.domain) })
	return examples, nil
}

// crossValidate scores each page with a model that was trained without its domain.
func crossValidate(examples []*example) scores {
	const folds = 5
	var wg sync.WaitGroup
	for fold := range folds {
		wg.Go(func() {
			in, out := split(examples, "test", fold, folds)
			classifier := classify.New(*train(out))
			for _, e := range in {
				classifier.Mark(e.shape)
			}
		})
	}
	wg.Wait()
	all := scores{}
	for _, e := range examples {
		all.add(e)
	}
	return all
}

// scores has the F1 of each page, by its type and under "all".
type scores map[string][]float64

func (s scores) add(e *example) {
	f1 := e.F1(content.Write(&e.shape.Page).Text)
	s[e.Type] = append(s[e.Type], f1)
	s["all"] = append(s["all"], f1)
}

func (s scores) mean(kind string) (mean float64) {
	for _, f1 := range s[kind] {
		mean += f1 / float64(len(s[kind]))
	}
	return mean
}

func (s scores) String() string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(s)) {
		parts = append(parts, fmt.Sprintf("%s %.3f", kind, s.mean(kind)))
	}
	return strings.Join(parts, ", ")
}
