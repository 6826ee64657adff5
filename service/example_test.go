package service_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	website, err := demo.Start(ctx)
	if err != nil {
		log.Print(err)
		return
	}
	defer website.Close()

	svc, err := service.New(memory.New(), service.Config{
		AllowPrivate: true, // The demo site is on loopback.
		PageCap:      func(context.Context, string) (int, error) { return 10, nil },
	})
	if err != nil {
		log.Print(err)
		return
	}
	go func() { _ = svc.Run(ctx) }()

	site, err := svc.Add(ctx, "customer-17", website.URL, service.Settings{CadenceDays: 7})
	for err == nil && site.State() != service.StateIdle {
		time.Sleep(10 * time.Millisecond)
		site, err = svc.Site(ctx, site.Key)
	}
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(site.Last.Counts.OK, "pages, and again in", site.NextCrawlAt.Sub(site.LastCrawlAt))
	// Output: 10 pages, and again in 168h0m0s
}

// A program that crawls by itself can run the same passes as a service does.
func ExamplePipeline_Run() {
	ctx, store := context.Background(), memory.New()
	pipeline, err := service.NewPipeline(store, service.PipelineConfig{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := pipeline.Run(ctx, demotest.Crawl(ctx, store),
		service.PipelineOptions{Passes: []service.Pass{service.PassAudit, service.PassEmbed}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Audit.Causes[0].Rule, result.Embedding.Pages)
	// Output: link.broken 20
}
