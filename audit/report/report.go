// Package report writes an audited crawl as one HTML file, fit to send to a client.
//
// The file makes no requests, and a Content-Security-Policy holds it to that. The ranked list
// of what to fix and the charts read without JavaScript; the long lists are drawn in steps from
// data in the file. That data is bounded, and the report says what it leaves out.
package report

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Write writes the report of a crawl, from its stored audit. If the crawl was never audited
// the error matches [storage.ErrNotFound]. It reads all that it needs before it writes anything.
// For the map of topics it runs the built-in embedding pass, if the crawl has had none, and stores the vectors.
func Write(ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl) error {
	return write(ctx, w, store, crawl, defaultLimits())
}

func write(ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, limits limits) error {
	view, err := load(ctx, store, crawl, limits)
	if err != nil {
		return fmt.Errorf("reporting on crawl %d of %s: %w", crawl.ID, crawl.Site, err)
	}
	buffered := bufio.NewWriter(w)
	if err = templates().ExecuteTemplate(buffered, "report", view); err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}
