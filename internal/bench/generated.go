//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
)

// The shape of a generated page.
const (
	sentenceWords = 16
	pageSentences = 50
	menuLinks     = 10
	childLinks    = 10
	otherLinks    = 10
)

// prose is sentences of made-up words, which are as unevenly common as a language's.
type prose []string

func newProse() prose {
	random := rand.New(rand.NewPCG(1, 1))
	vocabulary := make([]string, 30_000)
	for i := range vocabulary {
		for range 1 + min(i/100, 1) + random.IntN(3) {
			vocabulary[i] += string([]byte{"bcdfghklmnprstvz"[random.IntN(16)], "aeiou"[random.IntN(5)]})
		}
	}
	zipf := rand.NewZipf(random, 1.1, 3, uint64(len(vocabulary)-1))
	sentences := make(prose, 20_000)
	words := make([]string, sentenceWords)
	for i := range sentences {
		for j := range words {
			words[j] = vocabulary[zipf.Uint64()]
		}
		sentences[i] = strings.Join(words, " ") + ". "
	}
	return sentences
}

// text returns a page's 800 words.
func (p prose) text(page int) string {
	random := rand.New(rand.NewPCG(uint64(page), 2))
	var text strings.Builder
	for range pageSentences {
		text.WriteString(p[random.IntN(len(p))])
	}
	return text.String()
}

// eachTarget calls visit with the 30 pages that one links to: a menu, its children in a tree that reaches every page,
// and others at random, which also stand in for the children that a leaf lacks.
func eachTarget(page, pages int, visit func(target int)) {
	random := rand.NewPCG(uint64(page), 3)
	for i := range menuLinks + childLinks + otherLinks {
		switch child := childLinks*page + 1 + i - menuLinks; {
		case i < menuLinks:
			visit(i)
		case i < menuLinks+childLinks && child < pages:
			visit(child)
		default:
			visit(int(random.Uint64() % uint64(pages)))
		}
	}
}

func pathOf(page int) string {
	if page == 0 {
		return "/"
	}
	return "/section-" + strconv.Itoa(page%100) + "/article-" + strconv.Itoa(page)
}

// pageAt undoes [pathOf] on a site of so many pages.
func pageAt(path string, pages int) (page int, ok bool) {
	_, number, _ := strings.Cut(path, "/article-")
	page, _ = strconv.Atoi(number) // The homepage has none.
	return page, page < pages && path == pathOf(page)
}

// generatedSite serves so many pages, and holds none.
type generatedSite struct {
	prose prose
	pages int
}

func (s generatedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, ok := pageAt(r.URL.Path, s.pages)
	if !ok {
		http.NotFound(w, r)
		return
	}
	text := s.prose.text(page)
	body := fmt.Appendf(make([]byte, 0, 2*len(text)),
		`<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Article %d: %.30s</title>`+
			`<meta name="description" content="%.120s"></head><body><main><h1>Article %[1]d</h1><p>%[2]s</p></main><ul>`, page, text, text)
	eachTarget(page, s.pages, func(target int) {
		body = fmt.Appendf(body, `<li><a href="%s">Article %d</a></li>`, pathOf(target), target)
	})
	writeHTML(w, append(body, "</ul></body></html>"...))
}

func writeHTML(w http.ResponseWriter, body []byte) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(body) // The crawler would report a short page.
}
