package audit_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// unstructured stores a site's first crawl as releases did that knew no templates.
type unstructured struct{ storage.Storage }

func (u unstructured) Commit(ctx context.Context, batch storage.Batch) error {
	if batch.Crawl != nil && batch.Crawl.Summary != nil {
		batch.Crawl = new(*batch.Crawl)
		batch.Crawl.Summary = new(*batch.Crawl.Summary)
		batch.Crawl.Summary.Templates = nil
	}
	for i := range batch.Graph {
		graph := &batch.Graph[i].Graph
		graph.Template, graph.FirstPage, graph.Archive, graph.Listed = "", "", false, 0
	}
	return u.Storage.Commit(ctx, batch)
}

// openFixBeforeTemplates tracks the title that a list shares with its second page, in a crawl that has no templates.
func (s *shop) openFixBeforeTemplates() {
	list := func(next string) string {
		return fmt.Sprintf(`<title>The news of the shop</title><h1>News</h1><p>See %s<a href="%[1]s">Next</a>`, next)
	}
	s.change(testsite.Routes{
		"/": shopPage("The shop's front", "/a", "/news/"), "/a": shopPage("All about apples", "/"),
		"/news/": testsite.HTML(list("/news/page/2/")), "/news/page/2/": testsite.HTML(list("/news/")),
	})
	store := s.store
	s.store = unstructured{store}
	s.crawlOnly()
	s.store = store
	s.crawl = shopMust(archive.New(store).Crawl(s.Context(), s.crawl.Site, 1))(s)
	s.result = shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
	s.open(s.onlyCause("title.duplicate").ID)
}

func TestABaselineWithoutTemplatesIsComparedAsIfItHadThem(t *testing.T) {
	shopScenario(t, "later pages share their title, and a link breaks", func(s *shop) {
		store := s.store
		s.openFixBeforeTemplates()
		s.change(testsite.Routes{"/a": shopPage("All about apples", "/", "/gone")})
		s.wantFix(s.visit(), audit.FixNotJudged, "an earlier release")
		if _, fresh := s.result.Count(audit.Notice); fresh != 1 || !s.finding("link.broken", "/a").New || s.result.Resolved != nil {
			s.Errorf("%d findings are new, and these resolved: %q", fresh, summaries(s.result.Resolved))
		}
		if first := shopMust(archive.New(store).Crawl(s.Context(), s.crawl.Site, 1))(s); first.Summary.Templates != nil {
			s.Error("the stored baseline was changed")
		}
	})
}

func TestReanalysingACrawlMendsNoFinding(t *testing.T) {
	shopScenario(t, "its audit is replaced twice", func(s *shop) {
		s.openFixBeforeTemplates()
		s.crawl = shopMust(sitewalk.Reanalyze(s.Context(), s.store, s.crawl.Site, s.crawl.ID))(s)
		for range 2 {
			shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
		}
		s.wantFix(s.visit(), audit.FixNotJudged, "an earlier release")
	})
}
