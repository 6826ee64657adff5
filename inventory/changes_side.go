package inventory

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// comparedSide is one of two crawls that are compared.
type comparedSide struct {
	*snapshot
	options sitewalk.Options
	scope   urls.Scope
	minimal bool
	// others are the records that are not ok pages.
	others map[string]*storage.Page
	// partner has each page's index in the other crawl.
	partner []int
	// blind is why the crawl may have missed pages and links that the other would have seen, or empty.
	blind string
	// suspicion is the comparison's.
	suspicion string
	// unlisted has the URLs of the sitemaps that the other crawl read, and that the site did not give to this one.
	unlisted map[string]bool
}

const noPartner = -1

func openSide(ctx context.Context, s *snapshot) (*comparedSide, error) {
	crawl := s.crawl
	options, err := storeio.Options[sitewalk.Options](&crawl.Crawl)
	if err != nil {
		return nil, err
	}
	side := &comparedSide{
		snapshot: s, options: options, minimal: s.keptLittle(), others: map[string]*storage.Page{}, partner: slices.Repeat([]int{noPartner}, len(s.pages)),
		scope: urls.NewScope(crawl.StartURL, options.Scope == sitewalk.ScopeDomain, options.Include, options.Exclude),
	}
	if crawl.Counts.Total() == len(s.pages) {
		return side, nil
	}
	for page, err := range crawl.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		if page.Outcome != storage.OutcomeOK {
			page.Header, page.TLS = nil, nil
			side.others[page.URL] = new(page)
		}
	}
	return side, nil
}

// unpaired returns the pages that the other crawl lacks.
func (s *comparedSide) unpaired() []int {
	return slices.DeleteFunc(s.all(), func(page int) bool { return s.partner[page] != noPartner })
}

func (s *comparedSide) name() string { return fmt.Sprintf("crawl %d", s.crawl.ID) }

func (s *comparedSide) compared() ComparedCrawl {
	return ComparedCrawl{ID: s.crawl.ID, StartedAt: s.crawl.StartedAt, Home: s.crawl.Home, Pages: len(s.pages), Complete: s.crawl.Complete}
}

// answer says what a crawl found at a URL, such as "404" or "301 to /new".
func (c *comparison) answer(in *comparedSide, url string) string {
	if page, ok := in.pageAt(url); ok {
		return strconv.Itoa(in.pages[page].Status)
	}
	switch record := in.others[url]; {
	case record == nil:
		return "not requested"
	case record.Outcome == storage.OutcomeRedirect:
		return fmt.Sprintf("%d to %s", record.Status, c.short(record.FinalURL))
	case record.Outcome == storage.OutcomeNotHTML && (c.keptLittle() || record.ContentType == ""):
		return fmt.Sprintf("%d as a file", record.Status)
	case record.Outcome == storage.OutcomeNotHTML:
		return fmt.Sprintf("%d as %s", record.Status, record.ContentType)
	case record.Status >= http.StatusBadRequest:
		return strconv.Itoa(record.Status)
	case record.Reason == storage.ReasonRobots:
		return "disallowed by robots.txt"
	default:
		return fmt.Sprintf("%s (%s)", record.Outcome, record.Reason)
	}
}
