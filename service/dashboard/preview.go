package dashboard

import (
	"context"
	"regexp"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/patterns"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// A preview runs what a user has typed over a crawl. maxPreviews run at once, and each has previewTime, its wait included.
const (
	maxPreviews = 2
	previewTime = 10 * time.Second
)

// preview does some work within those bounds, and reports whether its time ran out.
func (v *visit) preview(work func(context.Context) error) (late bool, err error) {
	ctx, stop := context.WithTimeout(v.ctx, previewTime)
	defer stop()
	select {
	case v.previewing <- struct{}{}:
		defer func() { <-v.previewing }()
		err = work(ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil && ctx.Err() != nil {
		return true, v.ctx.Err()
	}
	return false, err
}

// tally counts the pages that pass a test.
type tally struct {
	test func(url string) bool
	// Utility pages are counted apart, as they are no part of the site's own.
	Pages, Utility int
	// First is the first of either kind, in order of URL.
	First look.Link
}

// census is the crawl whose pages were counted.
type census struct {
	// Crawl is 0 if the site has none yet, or if the time ran out, which Late says.
	Crawl int64
	Total int
	Late  bool
}

// countPages fills tallies in from a crawl, which may be nil.
func (v *visit) countPages(crawl *archive.Crawl, tallies []*tally) (c census, err error) {
	if crawl == nil || len(tallies) == 0 {
		return c, nil
	}
	c.Late, err = v.preview(func(ctx context.Context) error {
		return eachPage(ctx, crawl, func(url string, isUtility bool) {
			if !isUtility {
				c.Total++
			}
			for _, t := range tallies {
				t.add(crawl.StartURL, url, isUtility)
			}
		})
	})
	if !c.Late {
		c.Crawl = crawl.ID
	}
	return c, err
}

func (t *tally) add(home, url string, isUtility bool) {
	switch {
	case !t.test(url):
		return
	case isUtility:
		t.Utility++
	default:
		t.Pages++
	}
	if t.Pages+t.Utility == 1 {
		t.First = look.NewLink(home, url)
	}
}

// eachPage calls a function with the URL of each page that a crawl read.
func eachPage(ctx context.Context, crawl *archive.Crawl, do func(url string, isUtility bool)) error {
	for page, err := range crawl.Pages(ctx) {
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if page.Outcome == storage.OutcomeOK {
			do(page.URL, page.Graph.Family != "")
		}
	}
	return nil
}

// patternRow is a pattern with the pages that it matches.
type patternRow struct {
	patterns.Line
	tally
	// Remark is what else there is to know of it.
	Remark string
}

func matches(pattern string) func(url string) bool {
	compiled, err := regexp.Compile(pattern)
	return func(url string) bool { return err == nil && compiled.MatchString(url) }
}

// matchList is what the template "matches" takes.
type matchList struct {
	census
	Key  string
	Rows []*patternRow
}

func (l *matchList) tallies() (tallies []*tally) {
	for _, row := range l.Rows {
		tallies = append(tallies, &row.tally)
	}
	return tallies
}
