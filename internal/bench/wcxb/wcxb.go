// Package wcxb reads and scores the development split of the Web Content eXtraction Benchmark v1.0, by Murrough Foley
// (CC-BY-4.0, github.com/Murrough-Foley/web-content-extraction-benchmark). Its authors drafted the labels with a model
// and had people review them. The pages link to real hosts, so nothing here requests a URL.
package wcxb

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"
)

// Page is a page with its labels.
type Page struct {
	ID, URL string
	// Type is article, documentation, service, forum, collection, listing or product.
	Type string
	// Content is the main content as plain text. Author and Published, a date, may be empty.
	Content, Author, Published string

	path string
}

// Load lists the pages of a folder that has html and ground-truth in it, in order of ID.
func Load(folder string) ([]Page, error) {
	labels, _ := filepath.Glob(filepath.Join(folder, "ground-truth", "*.json")) // A bad pattern finds nothing.
	if len(labels) == 0 {
		return nil, fmt.Errorf("%s has no ground-truth/*.json", folder)
	}
	pages := make([]Page, len(labels))
	for i, path := range labels {
		var err error
		if pages[i], err = readLabels(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		pages[i].path = filepath.Join(folder, "html", pages[i].ID+".html")
	}
	return pages, nil
}

func readLabels(path string) (Page, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Page{}, err
	}
	var labels struct {
		URL      string
		Internal struct {
			PageType struct{ Primary string } `json:"page_type"`
		} `json:"_internal"`
		Truth struct {
			Content   string `json:"main_content"`
			Author    string
			Published string `json:"publish_date"`
		} `json:"ground_truth"`
	}
	err = json.Unmarshal(data, &labels)
	return Page{
		ID: strings.TrimSuffix(filepath.Base(path), ".json"), URL: labels.URL, Type: labels.Internal.PageType.Primary,
		Content: labels.Truth.Content, Author: labels.Truth.Author, Published: labels.Truth.Published,
	}, err
}

// HTML reads the page, which is in UTF-8 whatever it declares.
func (p *Page) HTML() ([]byte, error) { return os.ReadFile(p.path) }

// Domain returns the page's registered domain, or its ID if it has none.
func (p *Page) Domain() string {
	if parsed, err := url.Parse(p.URL); err == nil {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(parsed.Hostname()); err == nil {
			return domain
		}
	}
	return p.ID
}

// Words splits a text as the benchmark does: into runs of letters, digits and underscores, in lower case.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' })
}

// F1 scores some extracted text against the page's label, as bags of words.
func (p *Page) F1(extracted string) float64 {
	want, got := Words(p.Content), Words(extracted)
	if len(want)+len(got) == 0 {
		return 1
	}
	left := make(map[string]int, len(want))
	for _, word := range want {
		left[word]++
	}
	shared := 0
	for _, word := range got {
		if left[word] > 0 {
			left[word]--
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(want)+len(got))
}

// Trafilatura is the published mean F1 of that extractor for each type of page.
var Trafilatura = map[string]float64{
	"article": 0.926, "documentation": 0.888, "service": 0.763, "forum": 0.585, "collection": 0.553, "listing": 0.589, "product": 0.567,
}
