// Package agent lets an AI agent ask questions of stored crawls. Each tool is a method of [Tools], and the
// same tools make a Model Context Protocol server: see [Tools.Serve], [Tools.Handler] and [Tools.AddTo].
//
// Results are made for an agent's context. Lists come a page at a time, and a page ends early if it grows
// too large. Text of over 500 bytes, but for a passage, is cut and ends in "…". Fractions have four digits.
//
// An error's text is fit to show to the agent. It matches [sitewalk.ErrInvalid] for a wrong argument, and
// [storage.ErrNotFound] for a site, a crawl, a page or a section that is not there.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/internal/source"
	"github.com/sitewalk-go/sitewalk/inventory/internal/within"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Config sets up [Tools]. Every field is optional.
type Config struct {
	// Inventory has the embedder and the cache, and must be of the same store. Default: one with defaults.
	Inventory *inventory.Inventory
	// Scope limits the tools to some sites. With one, the text of a store's or an embedder's error is kept
	// from the agent too, as it may name others. Default: every site in the store.
	Scope Scope
	// HowToCrawl is a sentence or two that tell an agent how to start a crawl, for when there is none.
	// Default: to run "sitewalk crawl URL".
	HowToCrawl string
	// Logger gets each failure that is not the caller's mistake. Default: no logging.
	Logger *slog.Logger
}

// Scope returns the keys of the sites that a call may see. It is asked once in every call, whose context
// has the values of the request's under [Tools.Handler]. If it returns no key or an error, the call sees no site.
type Scope func(ctx context.Context) ([]string, error)

// Sites returns a scope that always has the same keys.
func Sites(keys ...string) Scope {
	keys = slices.Clone(keys)
	return func(context.Context) ([]string, error) { return keys, nil }
}

// Tools answer from the crawls in a store, and never fetch a page. They are safe for concurrent use.
type Tools struct {
	store   storage.Storage
	archive *archive.Archive
	inv     *inventory.Inventory
	config  Config
}

// New returns the tools of a store. It does not read the store.
func New(store storage.Storage, config Config) *Tools {
	if config.Inventory == nil {
		config.Inventory = inventory.New(store, inventory.Config{Logger: config.Logger})
	}
	config.HowToCrawl = cmp.Or(config.HowToCrawl, `To start a crawl, run "sitewalk crawl URL" in a shell, or ask the user to.`)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	return &Tools{store: store, archive: archive.New(store), inv: config.Inventory, config: config}
}

// publicError has text that is safe to show the agent. No other error's is: an adapter may wrap even
// [storage.ErrNotFound] in any words.
type publicError struct {
	text  string
	cause error
	// sites are those to choose among, if the call named none and could mean several.
	sites []string
}

func (e *publicError) Error() string { return e.text }
func (e *publicError) Unwrap() error { return e.cause }

func invalidf(format string, args ...any) error {
	return &publicError{text: fmt.Sprintf(format, args...), cause: sitewalk.ErrInvalid}
}

func missingf(format string, args ...any) error {
	return &publicError{text: fmt.Sprintf(format, args...), cause: storage.ErrNotFound}
}

// quote repeats an argument in an error.
func quote[T ~string](typed T) string {
	return fmt.Sprintf("%q", clip(urls.Redact(string(typed)), 200))
}

// checkChoice accepts the values that are among an argument's choices, or are left out.
func checkChoice[T ~string](name string, choices []T, values ...T) error {
	for _, value := range values {
		if value != "" && !slices.Contains(choices, value) {
			return invalidf("%s cannot be %s: it is one of %v.", name, quote(value), choices)
		}
	}
	return nil
}

// sanitize makes any error safe to show the agent.
func (t *Tools) sanitize(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if safe, ok := errors.AsType[*publicError](err); ok {
		return safe
	}
	if lost, ok := errors.AsType[*locate.Error](err); ok {
		return &publicError{text: lost.Error() + ". search_site_content and get_site_inventory give the URLs of pages.", cause: lost}
	}
	if missing, ok := errors.AsType[*within.SectionError](err); ok {
		return &publicError{text: missing.Error() + ". find looks for words anywhere in the page.", cause: missing}
	}
	if lost, ok := errors.AsType[source.NotKeptError](err); ok {
		return &publicError{text: abridge(lost.Error()) + ".", cause: lost}
	}
	if unknown, ok := errors.AsType[*segment.UnknownError](err); ok {
		return &publicError{text: abridge(unknown.Error()) + ".", cause: unknown}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	t.config.Logger.ErrorContext(ctx, "an agent's tool failed", "error", err)
	if t.config.Scope != nil {
		return &publicError{text: "The server could not answer, through no fault in the arguments. Its log has the cause.", cause: err}
	}
	return &publicError{text: "The server could not answer: " + clip(err.Error(), loosest.text), cause: err}
}

// question is what the arguments of every tool have in common.
type question struct {
	selection Selection
	window    Window
	// url may choose the site.
	url string
}

// ask finds the crawl that a question is about, and has it answered.
func ask[Out any](ctx context.Context, t *Tools, q question, answer func(*archive.Crawl) (*Out, error)) (*Out, error) {
	if q.window.Limit < 0 || q.window.Offset < 0 {
		return nil, invalidf("Neither limit nor offset can be negative.")
	}
	crawl, err := t.chooseCrawl(ctx, q)
	if err != nil {
		return nil, t.sanitize(ctx, err)
	}
	out, err := answer(crawl)
	return out, t.sanitize(ctx, err)
}
