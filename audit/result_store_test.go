package audit_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// wordyRule reports so many findings, each with a long evidence of its own.
func wordyRule(findings int) audit.Rule {
	return shopRule(func(pass *audit.Pass) {
		for i := range findings {
			pass.Report(audit.Fault{URL: shopURL + "/a", Message: "Wrong", Subject: fmt.Sprint(i), Evidence: fmt.Sprintf("%500d", i)})
		}
	})
}

func (s *shop) auditParts() [][]byte {
	return shopMust(storeio.Parts(s.Context(), s.store, s.crawl.Site, storeio.CrawlKey("audit", s.crawl.ID)))(s)
}

func (s *shop) wantLoaded(store storage.Storage) {
	s.Helper()
	loaded := shopMust(audit.Load(s.Context(), store, s.crawl))(s)
	if got, want := slices.Collect(loaded.Findings()), slices.Collect(s.result.Findings()); !slices.Equal(got, want) {
		s.Errorf("the %d findings that were loaded are not the audit's %d", len(got), len(want))
	}
}

// interrupted calls a function once, before the parts of an audit are first read.
type interrupted struct {
	storage.Storage
	before func()
}

func (i *interrupted) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	if before := i.before; before != nil && strings.HasPrefix(query.Prefix, "sitewalk/audit/") && strings.HasSuffix(query.Prefix, "/") {
		i.before = nil
		before()
	}
	return i.Storage.Documents(ctx, query)
}

func TestFindingsAreStoredInParts(t *testing.T) {
	auditAgain := func(s *shop) {
		s.use(audit.Options{}, wordyRule(3))
		s.result = shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
	}
	shopScenario(t, "a smaller audit leaves no part behind", func(s *shop) {
		s.use(audit.Options{}, wordyRule(5000))
		s.visit()
		s.wantLoaded(s.store)
		before := len(s.auditParts())
		auditAgain(s)
		s.wantLoaded(s.store)
		if after := len(s.auditParts()); before < 2 || after != 1 {
			s.Errorf("there were %d parts, and are %d", before, after)
		}
	})
	shopScenario(t, "one that is replaced while it is read is read again", func(s *shop) {
		s.visit()
		s.wantLoaded(&interrupted{s.store, func() { auditAgain(s) }})
		if s.result.Rule("shop.own").Findings == 0 {
			s.Error("it was not replaced")
		}
	})
	shopScenario(t, "a lost part is an error until the next audit", func(s *shop) {
		s.visit()
		query := storage.DocumentQuery{Site: s.crawl.Site, Prefix: storeio.CrawlKey("audit", s.crawl.ID) + "/", Limit: 1}
		parts := shopMust(s.store.Documents(s.Context(), query))(s)
		parts[0].Value = nil
		if err := s.store.PutDocuments(s.Context(), parts); err != nil {
			s.Fatal(err)
		}
		if _, err := audit.Load(s.Context(), s.store, s.crawl); err == nil || !strings.Contains(err.Error(), "damaged") {
			s.Errorf("loading gave %v", err)
		}
		auditAgain(s)
		s.wantLoaded(s.store)
	})
}

func TestARepeatedFindingIsDroppedInAnyOrder(t *testing.T) {
	for _, paths := range []string{"/ / /a /a /b", "/ /a /b / /a /b", "/b /a / /b", "/a /b /a / /b /"} {
		shopScenario(t, paths, func(s *shop) {
			s.use(audit.Options{}, shopRule(func(pass *audit.Pass) {
				for path := range strings.FieldsSeq(paths) {
					for subject := range 10 {
						pass.Report(audit.Fault{URL: shopURL + path, Message: "Wrong", Subject: fmt.Sprint(subject)})
					}
				}
			}))
			s.visit()
			if got := s.result.Rule("shop.own").Findings; got != 30 {
				s.Errorf("there are %d findings, want 30", got)
			}
		})
	}
}
