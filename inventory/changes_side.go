package inventory

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// comparedSide is one of two crawls that are compared.
type comparedSide struct {
	*snapshot.Snapshot
	options sitewalk.Options
	scope   urls.Scope
	// partner has each page's row in the other crawl.
	partner map[*model.Row]*model.Row
	// blind is why the crawl may have missed pages and links that the other would have seen, or empty.
	blind string
	// suspicion is the comparison's.
	suspicion string
	// unlisted has the URLs of the sitemaps that the other crawl read, and that the site did not give to this one.
	unlisted map[string]bool
}

func newSide(s *snapshot.Snapshot) (*comparedSide, error) {
	options, err := storeio.Options[sitewalk.Options](&s.Crawl.Crawl)
	if err != nil {
		return nil, err
	}
	scope := urls.NewScope(s.Crawl.StartURL, options.Scope == sitewalk.ScopeDomain, options.Include, options.Exclude)
	return &comparedSide{Snapshot: s, options: options, scope: scope, partner: map[*model.Row]*model.Row{}}, nil
}

// unpaired returns the pages that the other crawl lacks.
func (s *comparedSide) unpaired() []*model.Row {
	return slices.DeleteFunc(slices.Clone(s.Pages), func(page *model.Row) bool { return s.partner[page] != nil })
}

func (s *comparedSide) name() string { return fmt.Sprintf("crawl %d", s.Crawl.ID) }

func (s *comparedSide) compared() ComparedCrawl {
	return ComparedCrawl{ID: s.Crawl.ID, StartedAt: s.Crawl.StartedAt, Home: s.Crawl.Home, Pages: len(s.Pages), Complete: s.Crawl.Complete}
}

// answer says what a crawl found at a URL, such as "404" or "301 to /new".
func (c *comparison) answer(in *comparedSide, url string) string {
	switch record := in.Row(url); {
	case record == nil:
		return "not requested"
	case record.OK():
		return strconv.Itoa(record.Status)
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
