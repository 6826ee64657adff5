package audit_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestADamagedAuditHoldsUpNoOther(t *testing.T) {
	for name, value := range map[string][]byte{
		"bytes":    []byte("\x01damaged"),
		"JSON":     codec.Data([]byte(`{"causes": [`)),
		"findings": codec.Data([]byte(`{"causes": [{}]}`)),
		"parts":    codec.Data([]byte(`{"packed": {"sum": "1"}}`)),
	} {
		damage := func(s *shop) {
			s.visit()
			document := shopMust(storeio.Document(s.Context(), s.store, s.crawl.Site, storeio.CrawlKey("audit", s.crawl.ID)))(s)
			document.Value = value
			if err := s.store.PutDocuments(s.Context(), []storage.Document{document}); err != nil {
				s.Fatal(err)
			}
			if _, err := audit.Load(s.Context(), s.store, s.crawl); err == nil {
				s.Fatal("it still loads")
			}
		}
		shopScenario(t, "of its crawl, with bad "+name, func(s *shop) {
			damage(s)
			s.result = shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
			s.wantLoaded(s.store)
		})
		shopScenario(t, "of the next crawl, with bad "+name, func(s *shop) {
			damage(s)
			s.visit()
			if s.finding("title.missing", "/b").New {
				s.Error("a finding that both crawls have is new")
			}
		})
	}
}
