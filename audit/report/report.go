// Package report writes an audited crawl as one HTML file, fit to send to a client.
//
// The file makes no requests, and a Content-Security-Policy holds it to that. The ranked list
// of what to fix and the charts read without JavaScript; the long lists are drawn in steps from
// data in the file. That data is bounded, and the report says what it leaves out.
package report

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"sync"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/logo"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Options say what a report is about and for whom, and fit it to the service that shows it. Every field is optional, and the
// URLs may be relative.
type Options struct {
	// Name is what the site is called. The key is then shown nowhere, so commands lack --site. Default: its key.
	Name string
	// Client and Logo are as in [Brand]. Default: each is the one that is kept for the site, if any.
	Client string
	Logo   []byte
	// Audit is the crawl's audit, for a store that could not keep it. Default: the stored one.
	Audit *audit.Result
	// Baseline is an earlier crawl to compare the findings and the site with, as [audit.Result.Against] does. Default: the audit's.
	Baseline *archive.Crawl
	// Filter makes it a report on one template or segment, without the sections that map the whole site or list its edits.
	// An unknown name gives a [*segment.UnknownError]. Default: the whole site.
	Filter segment.Filter
	// NoCommands leaves out the sitewalk commands that it suggests, for readers who cannot run them.
	NoCommands bool

	// BackURL is the service's page about the site, which the report links to at its top. Default: no link.
	BackURL string
	// Links go beside that one. Default: none.
	Links []Link
	// FixURL, with a cause's ID appended, is where to open a fix. If the reader has chosen a part of the site, the parameter
	// template or segment names it. Default: the report gives the command.
	FixURL string
	// PageURL, with a page's escaped URL appended, is where to learn more of that page. Default: no link.
	PageURL string
}

// Link leads from a report to a page or a download of the service that shows it.
type Link struct{ Text, URL string }

// Write writes the report of a crawl: see [Make]. It reads all that it needs before it writes anything.
func Write(ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, options Options) error {
	report, err := Make(ctx, store, crawl, options)
	if err != nil {
		return err
	}
	if _, err := report.WriteTo(w); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

// Report is a finished report, which holds nothing but its HTML. It is safe for concurrent use.
type Report struct{ head, links, content []byte }

// Make makes the report of a crawl, from its stored audit. If the crawl was never audited the error matches [storage.ErrNotFound].
// For the map of topics it runs the built-in embedding pass, if the crawl has had none, and stores the vectors.
func Make(ctx context.Context, store storage.Storage, crawl *archive.Crawl, options Options) (*Report, error) {
	return makeWithin(ctx, store, crawl, options, defaultLimits())
}

func makeWithin(ctx context.Context, store storage.Storage, crawl *archive.Crawl, options Options, limits limits) (*Report, error) {
	s, err := open(ctx, store, crawl, options)
	var v *view
	if err == nil {
		v, err = load(ctx, s, limits)
	}
	if err != nil {
		return nil, fmt.Errorf("reporting on crawl %d of %s: %w", crawl.ID, crawl.Site, err)
	}
	v.Options = options
	v.Overview.Name = s.name
	r := new(Report)
	for name, part := range map[string]*[]byte{"report-head": &r.head, "report-links": &r.links, "report": &r.content} {
		var html bytes.Buffer
		if err := templates().ExecuteTemplate(&html, name, v); err != nil {
			return nil, fmt.Errorf("writing the report: %w", err)
		}
		*part = bytes.Clone(html.Bytes()) // The buffer may be twice as large.
	}
	return r, nil
}

// Standalone returns the report without the links that its [Options] gave it, for a file that leaves the service.
func (r *Report) Standalone() *Report { return &Report{head: r.head, content: r.content} }

// Size is its length in bytes.
func (r *Report) Size() int { return len(r.head) + len(r.links) + len(r.content) }

// WriteTo writes the report, as often as it is called.
func (r *Report) WriteTo(w io.Writer) (int64, error) {
	return io.Copy(w, io.MultiReader(bytes.NewReader(r.head), bytes.NewReader(r.links), bytes.NewReader(r.content)))
}

// view is all that the templates are given. Each section's template takes its own field, and
// a section whose field is nil is left out.
type view struct {
	Options     Options
	Assets      look.Assets
	Brand       shownBrand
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

func load(ctx context.Context, s *site, limits limits) (*view, error) {
	v := &view{
		Assets: builtIn(), Overview: newOverview(s), Priorities: newPriorities(s), Charts: newCharts(s),
		Duplicates: newDuplicates(s), Redirects: newRedirects(s), Coverage: newCoverage(s), Rules: newRules(s),
		Unchecked: newUnchecked(s), Brand: shownBrand{s.brand.Client, logo.Source(s.brand.Logo)},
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
		v.Pages.Command = s.commands.onPart("export pages")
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
		look.Join(files, "scripts", "dom", "data", "causes", "page", "search", "table", "tree", "structure", "lists", "parts", "main"),
		"form-action 'none'")
})
