package service_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestAPipelineKeepsOnlyTheLastEmbeddedCrawlInMemory(t *testing.T) {
	store := memory.New()
	pipeline, err := service.NewPipeline(store, service.PipelineConfig{})
	if err != nil {
		t.Fatal(err)
	}
	run := func(passes ...service.Pass) weak.Pointer[model.Site] {
		crawl := demotest.Crawl(t.Context(), store)
		if _, err := pipeline.Run(t.Context(), crawl, service.PipelineOptions{Passes: passes}); err != nil {
			t.Fatal(err)
		}
		site, err := model.Of(t.Context(), crawl)
		if err != nil {
			t.Fatal(err)
		}
		return weak.Make(site)
	}
	displaced := run(service.PassAudit, service.PassEmbed, service.PassFacts)
	last := run(service.PassEmbed)
	audited := run()
	runtime.GC()
	equal(t, "the models in memory", []bool{displaced.Value() != nil, last.Value() != nil, audited.Value() != nil},
		[]bool{false, true, false})
	runtime.KeepAlive(pipeline)
}
