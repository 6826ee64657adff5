package sitewalk_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// spy makes extractors, and notes where they run.
type spy struct {
	mu   sync.Mutex
	runs []string
}

// extractor's result is all that it is given of a page. It has none for the homepage.
func (s *spy) extractor(name string) sitewalk.Extractor {
	return sitewalk.NewExtractor(name, func(_ context.Context, page *sitewalk.PageContent) (*string, error) {
		if page.Page.URL == origin+"/" {
			return nil, nil
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.runs = append(s.runs, name)
		return new(fmt.Sprintf("%q %q %v %v %s", page.HTML, page.Text, page.Links, page.Details.Titles, page.Page.Header["X-Note"])), nil
	})
}

// recrawl crawls with some extractors, and checks how often each ran.
func (s *spy) recrawl(w *world, wantRuns string, extractors ...sitewalk.Extractor) *archive.Crawl {
	w.Helper()
	s.runs = nil
	w.Reset()
	w.wiring.Extractors = extractors
	crawl := w.crawl()
	equal(w.T, "runs", s.runs, strings.Fields(wantRuns), anyOrder)
	return crawl
}

// wantAsIfFresh checks that a crawl's records are those of a first crawl with the same settings.
func (w *world) wantAsIfFresh(crawl *archive.Crawl) {
	w.Helper()
	fresh := *w
	fresh.store = memory.New()
	equal(w.T, "records", w.lasting(crawl), fresh.lasting(fresh.crawl()))
}

// wantTwinRequests checks how many requests the twins got, and how many of those had conditions.
func (w *world) wantTwinRequests(all, withConditions int) {
	w.Helper()
	equal(w.T, "requests for the twins", len(w.Requests("/a"))+len(w.Requests("/b")), all)
	equal(w.T, "requests with conditions", len(conditional(w)), withConditions)
}

const shopPage = "<meta charset=windows-1252><title>Caf\xe9</title><p>Tea and <a href=/>cake</a>"

func shop() Routes { return twins(HTML(shopPage, "Content-Type: text/html")) }

func TestChangingExtractors(t *testing.T) {
	var s spy
	one, two := s.extractor("one"), s.extractor("two")
	scenario(t, "a new one runs over the stored HTML, and the site keeps its history", func(w *world) {
		first := s.recrawl(w.serve(shop()), "one one", one)
		second := s.recrawl(w, "one two two", one, two) // One twin is the sample.
		w.wantTwinRequests(2, 1)
		equal(w.T, "reused", second.Counts.NotModified, 1)
		equal(w.T, "fingerprint", second.Fingerprint, first.Fingerprint)
		equal(w.T, "baseline", second.Assessment.Reference, first.ID)
		w.wantAsIfFresh(second)
		w.wantAsIfFresh(s.recrawl(w, "one two", one, two))
	})
	scenario(t, "so does a new version", func(w *world) {
		s.recrawl(w.serve(shop()), "one one two two", one, two)
		crawl := s.recrawl(w, "one one two", one.WithVersion(2), two)
		w.wantTwinRequests(2, 1)
		equal(w.T, "versions", crawl.Analyzers, map[string]int{"sitewalk/signature": 1, "one": 2, "two": 0})
		w.wantAsIfFresh(crawl)
	})
	scenario(t, "one that is removed leaves no result, and runs again when it is back", func(w *world) {
		s.recrawl(w.serve(shop()), "one one two two", one, two)
		crawl := s.recrawl(w, "two", two)
		w.wantTwinRequests(2, 1)
		w.wantAsIfFresh(crawl)
		s.recrawl(w, "one one two", one, two)
	})
	content := sitewalk.Inputs{Text: true, Links: true, Details: true, Header: true}
	for name, test := range map[string]struct {
		inputs         sitewalk.Inputs
		maxText        int
		withConditions int
	}{
		"one that declares nothing has pages fetched in full": {},
		"one that needs HTML has pages fetched in full":       {inputs: sitewalk.Inputs{HTML: true}},
		"one whose inputs were kept runs over those":          {inputs: content, withConditions: 1},
		"one whose text was cut has pages fetched in full":    {inputs: content, maxText: 5},
	} {
		scenario(t, "without stored HTML, "+name, func(w *world) {
			w.options = sitewalk.Options{Keep: sitewalk.KeepContent, MaxTextBytes: test.maxText}
			w.serve(shop()).crawl()
			crawl := s.recrawl(w, "one one", one.WithInputs(test.inputs))
			w.wantTwinRequests(2, test.withConditions)
			w.wantAsIfFresh(crawl)
			w.Reset()
			w.crawl()
			w.wantTwinRequests(2, 1)
		})
	}
	scenario(t, "stored HTML that is lost is fetched again", func(w *world) {
		lost := w.page(w.serve(shop()).crawl(), "/a").Blobs.HTML
		w.store = lacking{Storage: w.store, hash: lost}
		crawl := s.recrawl(w, "one one", one)
		w.wantTwinRequests(3, 1)
		w.wantAsIfFresh(crawl)
	})
}

func TestAnExtractorRunsWhenItsInputsChange(t *testing.T) {
	var s spy
	all := []sitewalk.Extractor{s.extractor("undeclared")}
	for name, inputs := range map[string]sitewalk.Inputs{
		"html": {HTML: true}, "header": {Header: true}, "text": {Text: true}, "links": {Links: true}, "details": {Details: true},
	} {
		all = append(all, s.extractor(name).WithInputs(inputs))
	}
	const page = "<title>Tea</title><a href=/>Home</a> We sell cake.<!-- 1 -->"
	for name, test := range map[string]struct {
		from, to, header, runs string
		options                sitewalk.Options
	}{
		"nothing":              {},
		"nothing in long text": {options: sitewalk.Options{MaxTextBytes: 5}},
		"nothing, on Refetch":  {options: sitewalk.Options{Refetch: true}, runs: "html header text links details"},
		"nothing that is kept": {options: sitewalk.Options{Keep: sitewalk.KeepMinimal}, runs: "html header text links details"},
		"a comment":            {from: "1", to: "2", runs: "html"},
		"the text":             {from: "cake", to: "buns", runs: "html text"},
		"text past the limit":  {from: "cake", to: "buns", options: sitewalk.Options{MaxTextBytes: 5}, runs: "html text links details"},
		"a link's target": {
			from: "href=/>Home</a> We sell cake.<!-- 1 ", to: "href=/a>Home</a> We sell cake.<!--1 ", runs: "html links",
		},
		"the title":       {from: "Tea", to: "Pie", runs: "html details"},
		"a header":        {header: "X-Note: new", runs: "header"},
		"a robots header": {header: "X-Robots-Tag: noindex", runs: "html header details"},
	} {
		scenario(t, name, func(w *world) {
			w.options = test.options
			answer := Respond(200, page, "Content-Type: text/html") // It has no validators.
			w.serve(Routes{"/": Links("/a"), "/a": func(rw http.ResponseWriter, r *http.Request) { answer(rw, r) }})
			s.recrawl(w, "undeclared html header text links details", all...)
			time.Sleep(time.Hour)
			edited := strings.Replace(page, test.from, test.to, 1)
			answer = Respond(200, edited, "Content-Type: text/html", cmp.Or(test.header, "Date: Sat, 01 Jan 2000 01:00:00 GMT"))
			crawl := s.recrawl(w, "undeclared "+test.runs, all...)
			w.must(archive.New(w.store).DeleteCrawl(w.Context(), siteKey, 1))
			w.wantAsIfFresh(crawl)
			_, err := sitewalk.Reanalyze(w.Context(), w.store, siteKey, crawl.ID) // It reads the signature that was carried over.
			w.must(err)
		})
	}
	scenario(t, "a header behind a 304", func(w *world) {
		note := "X-Note: old"
		w.serve(twins(func(rw http.ResponseWriter, r *http.Request) { HTML("Tea", note)(rw, r) }))
		extractor := s.extractor("header").WithInputs(sitewalk.Inputs{Header: true})
		s.recrawl(w, "header header", extractor)
		s.recrawl(w, "", extractor)
		note = "X-Note: new"
		crawl := s.recrawl(w, "header header", extractor)
		w.wantTwinRequests(2, 1)
		equal(w.T, "all that it is given", string(w.page(crawl, "/a").Extracted[0].Value), `"\"\" \"\" [] [] [new]"`)
		w.wantAsIfFresh(crawl)
	})
	scenario(t, "or it failed", func(w *world) {
		failure := errors.New("not yet")
		flaky := sitewalk.NewExtractor("flaky", func(context.Context, *sitewalk.PageContent) (*int, error) { return new(1), failure })
		w.wiring.Extractors = []sitewalk.Extractor{flaky.WithInputs(sitewalk.Inputs{Text: true})}
		w.serve(shop()).crawl()
		failure = nil
		w.wantAsIfFresh(w.crawl())
	})
}

func TestACrawlHasOneSetOfExtractors(t *testing.T) {
	var s spy
	one := s.extractor("one")
	for name, other := range map[string][]sitewalk.Extractor{"none": nil, "another version": {one.WithVersion(2)}} {
		scenario(t, "so it is not resumed with "+name, func(w *world) {
			w.wiring.Extractors = other
			interrupted := w.serve(Tree(60, 3)).interruptAt(5)
			w.wiring.Extractors = []sitewalk.Extractor{one}
			crawl := w.crawl()
			equal(w.T, "ID", crawl.ID, interrupted.ID+1)
			w.wantAsIfFresh(crawl)
			w.wiring.Extractors = other
			equal(w.T, "ID with its own", w.crawl().ID, interrupted.ID)
		})
	}
	scenario(t, "so it is not shared with a caller who has others", func(w *world) {
		w.serve(twins(Slow(time.Second, HTML("Tea"))))
		plain := w.crawler()
		var first sync.WaitGroup
		first.Go(func() {
			if _, err := plain.Crawl(w.Context(), origin); err != nil {
				w.Error(err)
			}
		})
		synctest.Wait()
		w.wiring.Extractors = []sitewalk.Extractor{one}
		crawl := w.crawl()
		first.Wait()
		equal(w.T, "ID and pages reused", []int{int(crawl.ID), crawl.Counts.NotModified}, []int{2, 1})
		w.wantAsIfFresh(crawl)
	})
}

func TestCrawlsWhoseFingerprintCoversExtractors(t *testing.T) {
	const withOne = "f02ec0f171c3c26779314ec4" // The default options, and an extractor "one".
	var s spy
	one, two := s.extractor("one"), s.extractor("two")
	// asEarlyRelease stores a crawl that has "one" as a release without Crawl.Analyzers and Crawl.SignedIn did.
	asEarlyRelease := func(w *world, crawl func() *archive.Crawl) *archive.Crawl {
		store := w.store
		defer func() { w.store = store }()
		w.options.MaxTextBytes = 32 << 10
		w.store = faulty{store, func(ctx context.Context, batch storage.Batch) error {
			if batch.Crawl != nil {
				early := *batch.Crawl
				early.Fingerprint = early.FullFingerprint
				early.FullFingerprint = ""
				early.Analyzers = nil
				early.SignedIn = false
				batch.Crawl = &early
			}
			return store.Commit(ctx, batch)
		}}
		w.wiring.Extractors = []sitewalk.Extractor{one}
		return crawl()
	}
	scenario(t, "lend their results and their fingerprint", func(w *world) {
		asEarlyRelease(w, w.serve(shop()).crawl)
		for _, crawl := range []*archive.Crawl{s.recrawl(w, "one", one), s.recrawl(w, "two two", two), s.recrawl(w, "one one", one)} {
			equal(w.T, "fingerprint", crawl.Fingerprint, withOne)
			equal(w.T, "reused", crawl.Counts.NotModified, 1)
			equal(w.T, "baseline", crawl.Assessment.Reference, crawl.ID-1)
		}
	})
	scenario(t, "lend their pages to other extractors", func(w *world) {
		asEarlyRelease(w, w.serve(shop()).crawl)
		crawl := s.recrawl(w, "two two", two)
		w.wantTwinRequests(2, 1)
		equal(w.T, "fingerprint", crawl.Fingerprint, withOne)
		w.wantAsIfFresh(crawl)
	})
	scenario(t, "lend nothing to other options", func(w *world) {
		asEarlyRelease(w, w.serve(shop()).crawl)
		w.options.MaxTextBytes = 5
		equal(w.T, "the same fingerprint", s.recrawl(w, "one one", one).Fingerprint == withOne, false)
		w.wantTwinRequests(2, 0)
	})
	scenario(t, "lend nothing to a visitor if they were signed in", func(w *world) {
		w.wiring.SecretHeaders = func(context.Context, string) (http.Header, error) {
			return http.Header{"Authorization": {"Bearer open-sesame"}}, nil
		}
		early := asEarlyRelease(w, w.serve(shop()).crawl)
		w.wiring.SecretHeaders = nil
		equal(w.T, "the same fingerprint", s.recrawl(w, "one one", one).Fingerprint == early.Fingerprint, false)
		w.wantTwinRequests(2, 0)
	})
	scenario(t, "are pruned only for crawls with the same extractors", func(w *world) {
		asEarlyRelease(w, w.serve(shop()).crawl)
		for _, step := range []struct {
			extractors []sitewalk.Extractor
			deleted    []int64
		}{
			{nil, []int64{}},
			{[]sitewalk.Extractor{one.WithVersion(2)}, []int64{1}},
			{nil, []int64{2}},
		} {
			w.wiring.Extractors = step.extractors
			w.crawl()
			pruned, err := archive.New(w.store).Prune(w.Context(), siteKey, archive.Policy{KeepCrawls: 1})
			w.must(err)
			equal(w.T, "deleted", pruned.Deleted, step.deleted)
		}
	})
	scenario(t, "are not resumed without them", func(w *world) {
		w.serve(Tree(60, 3))
		interrupted := asEarlyRelease(w, func() *archive.Crawl { return w.interruptAt(5) })
		w.wiring.Extractors = nil
		equal(w.T, "ID", w.crawl().ID, interrupted.ID+1)
	})
	scenario(t, "are resumed", func(w *world) {
		w.serve(Tree(60, 3))
		interrupted := asEarlyRelease(w, func() *archive.Crawl { return w.interruptAt(5) })
		crawl := w.crawl()
		equal(w.T, "ID", crawl.ID, interrupted.ID)
		w.wantAsIfFresh(crawl)
	})
}

func TestExtractorsShareOneDocument(t *testing.T) {
	const page = `<h2>Tea</h2><img src=pot.png>`
	check := func(t *testing.T, content *sitewalk.PageContent) *html.Node {
		equal(t, "blocks", content.Blocks(), []storage.Block{{Kind: storage.BlockHeading, Level: 2, Text: storage.Span{End: 3}}})
		equal(t, "references", content.References(), []storage.Reference{
			{Href: "pot.png", URL: origin + "/pot.png", Element: "img", Attribute: "src", Source: storage.SourceBody},
		})
		dom, err := content.DOM()
		if err != nil || dom.FirstChild.LastChild.FirstChild.Data != "h2" {
			t.Errorf("the DOM is %+v, error %v", dom, err)
		}
		return dom
	}
	scenario(t, "in a crawl", func(w *world) {
		var trees []*html.Node
		look := func(_ context.Context, content *sitewalk.PageContent) (*int, error) {
			trees = append(trees, check(w.T, content))
			return nil, nil
		}
		w.wiring.Extractors = []sitewalk.Extractor{
			sitewalk.NewExtractor("a", look), sitewalk.NewExtractor("b", look).WithInputs(sitewalk.Inputs{HTML: true}),
		}
		w.serve(Routes{"/": HTML(page)}).crawl()
		equal(w.T, "one tree for both", len(trees) == 2 && trees[0] == trees[1], true)
	})
	check(t, &sitewalk.PageContent{Page: storage.Page{URL: origin + "/"}, HTML: []byte(page)})
	equal(t, "the blocks of nothing", new(sitewalk.PageContent).Blocks(), nil)
	equal(t, "references without a URL", len((&sitewalk.PageContent{HTML: []byte(page)}).References()), 1)
}
