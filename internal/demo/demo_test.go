package demo_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryPlantedFaultIsFound(t *testing.T) {
	site, store := must(demo.Start(t.Context())), memory.New()
	defer site.Close()
	options := sitewalk.Options{AllowPrivate: true, Check: []storage.Check{storage.CheckAssets, storage.CheckOutside}}
	crawler := must(sitewalk.New(store, options)).With(sitewalk.Wiring{Extractors: []sitewalk.Extractor{verify.BusinessExtractor()}})
	findings := slices.Collect(must(audit.LoadOrRun(t.Context(), store, must(crawler.Crawl(t.Context(), site.URL)))).Findings())
	for _, fault := range demo.Faults {
		for _, want := range fault.Findings {
			url := strings.TrimSuffix(site.URL, "/") + want.Path
			if !slices.ContainsFunc(findings, func(f audit.Finding) bool { return f.Rule == want.Rule && f.URL == url }) {
				t.Errorf("%s: there is no %s at %s", fault.Description, want.Rule, want.Path)
			}
		}
	}
}

func TestTheHandlerLinksToNoOtherSite(t *testing.T) {
	for link, err := range demotest.Crawl(t.Context(), memory.New()).AllLinks(t.Context()) {
		if err != nil || !link.Internal && strings.HasPrefix(link.URL, "http") {
			t.Errorf("%s links to %s; error %v", link.Source, link.URL, err)
		}
	}
}
