// Package report writes an audited crawl as one HTML file, fit to send to a client.
//
// The file makes no requests, and a Content-Security-Policy holds it to that. The ranked list
// of what to fix and the charts read without JavaScript; the long lists are drawn in steps from
// data in the file. That data is bounded, and the report says what it leaves out.
package report

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"sync"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Options fit a report to the service that shows it. Every field is optional, and the URLs may be relative.
type Options struct {
	// Name is what the site is called. Default: its key.
	Name string
	// BackURL is the service's page about the site, which the report links to at its top. Default: no link.
	BackURL string
	// FixURL, with a cause's ID appended, is where to open a fix. Default: the report gives the command.
	FixURL string
	// Audit is the crawl's audit, for a store that could not keep it. Default: the stored one.
	Audit *audit.Result
	// Filter makes it a report on one template or segment, without the sections that map the whole site or list its edits.
	// An unknown name gives a [*segment.UnknownError]. Default: the whole site.
	Filter segment.Filter
}

// Write writes the report of a crawl, from its stored audit. If the crawl was never audited
// the error matches [storage.ErrNotFound]. It reads all that it needs before it writes anything.
// For the map of topics it runs the built-in embedding pass, if the crawl has had none, and stores the vectors.
func Write(ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, options Options) error {
	return write(ctx, w, store, crawl, options, defaultLimits())
}

func write(ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, options Options, limits limits) error {
	hosted := options.BackURL != "" || options.FixURL != "" || cmp.Or(options.Name, crawl.Site) != crawl.Site
	view, err := load(ctx, &site{store: store, crawl: crawl, result: options.Audit, hosted: hosted}, options.Filter, limits)
	if err != nil {
		return fmt.Errorf("reporting on crawl %d of %s: %w", crawl.ID, crawl.Site, err)
	}
	view.Options = options
	view.Overview.Name = cmp.Or(options.Name, crawl.Site)
	buffered := bufio.NewWriter(w)
	if err = templates().ExecuteTemplate(buffered, "report", view); err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

// view is all that the templates are given. Each section's template takes its own field, and
// a section whose field is nil is left out.
type view struct {
	Options     Options
	Assets      look.Assets
	Overview    overview
	Priorities  priorities
	Changes     *changes
	SiteChanges *siteChanges
	Tracking    *tracking
	Breakdown   *breakdown
	Charts      *charts
	Structure   *structure
	Topics      *topics
	Pages       *pageTable
	Duplicates  *duplicates
	Redirects   *redirects
	Checks      *checks
	Unchecked   *unchecked
	Bots        bots
	Vitals      vitalsView
	Coverage    coverage
	Rules       rules
	Data        data
}

func load(ctx context.Context, s *site, filter segment.Filter, limits limits) (*view, error) {
	if err := s.read(ctx, filter); err != nil {
		return nil, err
	}
	v := &view{
		Assets: builtIn(), Overview: newOverview(s), Priorities: newPriorities(s), Charts: newCharts(s),
		Duplicates: newDuplicates(s), Redirects: newRedirects(s), Coverage: newCoverage(s), Rules: newRules(s),
		Unchecked: newUnchecked(s),
	}
	for _, section := range []func(context.Context, *site) error{
		v.loadChanges, v.loadTracking, v.loadBreakdown, v.loadTopics, v.loadChecks, v.loadBots, v.loadVitals,
	} {
		if err := section(ctx, s); err != nil {
			return nil, err
		}
	}
	v.Data = pack(s, limits)
	v.Structure = newStructure(s, v.Data)
	v.Coverage.LeftOut = append(v.Coverage.LeftOut, leftOut(s, v.Data)...)
	if len(s.listed) > 0 {
		v.Pages = &pageTable{Rows: len(v.Data.Pages.Outcome), Total: len(s.listed), HasUtility: s.census.Utility.Total() > 0}
	}
	return v, nil
}

//go:embed templates styles scripts
var files embed.FS

// templates has one template for each section, and "report", which puts them in order.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(look.Templates().ParseFS(files, "templates/*.html"))
})

var builtIn = sync.OnceValue(func() look.Assets {
	// Order matters: later styles override earlier ones, and main.js starts the rest.
	return look.NewAssets(
		look.Join(files, "styles", "causes", "charts", "structure", "topics", "pages", "sections", "breakdown", "print"),
		look.Join(files, "scripts", "dom", "data", "causes", "page", "table", "tree", "structure", "lists", "parts", "main"),
		"form-action 'none'")
})
