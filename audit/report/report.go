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
	"fmt"
	"io"

	"github.com/sitewalk-go/sitewalk/audit"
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
}

// Write writes the report of a crawl, from its stored audit. If the crawl was never audited
// the error matches [storage.ErrNotFound]. It reads all that it needs before it writes anything.
// For the map of topics it runs the built-in embedding pass, if the crawl has had none, and stores the vectors.
func Write(ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, options Options) error {
	return write(ctx, w, store, crawl, options, defaultLimits())
}

func write(ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, options Options, limits limits) error {
	view, err := load(ctx, store, crawl, options.Audit, limits)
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
