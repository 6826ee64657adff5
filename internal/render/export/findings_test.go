package export

import (
	"encoding/csv"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestFindingsHaveARowEachWithTheWaivedLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, store := t.Context(), memory.New()
		crawl := crawlOf(t, store, testsite.Routes{"/": testsite.Links("/gone", "/lost")})
		cause := must(must(audit.New(store, audit.Options{})).Audit(ctx, crawl)).Causes[0]
		waived := slices.Collect(cause.Findings())[0]
		must(audit.Waive(ctx, store, must(audit.Load(ctx, store, crawl)), waived.ID, "known", time.Now().Add(time.Hour)))
		result := must(audit.Load(ctx, store, crawl))

		rows := must(csv.NewReader(output(t, func(w io.Writer) error { return Findings(w, CSV, result) })).ReadAll())
		equal(t, 1+len(slices.Collect(result.Findings())), len(rows))
		equal(t, []string{
			"rule", "severity", "url", "message", "cause", "evidence", "target", "id", "new", "waived", "cause_summary", "template",
		}, rows[0])
		equal(t, []string{
			waived.Rule, string(waived.Severity), waived.URL, waived.Message, cause.ID,
			waived.Evidence, waived.Target, waived.ID, "false", "true", result.Waived[0].Summary, "home",
		}, rows[len(rows)-1])

		file := must(excelize.OpenReader(output(t, func(w io.Writer) error { return Findings(w, XLSX, result) })))
		equal(t, len(rows), len(must(file.GetRows("findings"))))
	})
}
