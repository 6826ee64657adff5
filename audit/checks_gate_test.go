package audit_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func TestAGateWaitsForACheckThatWasCutOff(t *testing.T) {
	shopScenario(t, "shop", func(s *shop) {
		ctx, interrupt := context.WithCancel(s.Context())
		defer interrupt()
		s.change(testsite.Routes{
			"/a": illustrated("/pear.png"), "/b": shopPage("All about bars", "/"),
			"/pear.png": func(_ http.ResponseWriter, r *http.Request) {
				interrupt()
				<-r.Context().Done()
			},
		})
		s.crawlOnly()
		crawler := shopMust(sitewalk.New(s.store, sitewalk.Options{Check: bothChecks}))(s)
		if _, err := crawler.With(s.wiring()).Check(ctx, s.crawl.Site, s.crawl.ID); err == nil {
			s.Fatal("the check was not interrupted")
		}
		s.crawl = shopMust(archive.New(s.store).Crawl(s.Context(), s.crawl.Site, s.crawl.ID))(s)
		gate := audit.Gate{FailOn: audit.Error}
		_, verdict, err := s.auditor.AuditAtGate(s.Context(), s.crawl, nil, gate)
		if err != nil || verdict.Passed || !strings.Contains(verdict.Unknown, "the assets check did not finish") {
			s.Errorf("got %+v and the error %v", verdict, err)
		}
		s.change(testsite.Routes{"/pear.png": png(100, "image/png")})
		s.checkStored()
		if _, verdict, err = s.auditor.AuditAtGate(s.Context(), s.crawl, nil, gate); err != nil || !verdict.Passed {
			s.Errorf("once it is finished, got %+v and the error %v", verdict, err)
		}
	})
}
