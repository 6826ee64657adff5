package dashboard

import (
	"bytes"
	"strconv"

	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const workbookType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

// sendWorkbook makes the whole file first, so that a slow download keeps nobody's report waiting.
func sendWorkbook(v *visit, s *site, q reportQuery) error {
	var file bytes.Buffer
	err := v.inTurn(v.store, s, q, func(crawl *archive.Crawl, options report.Options) error {
		return report.WriteWorkbook(v.ctx, &file, v.store, crawl, options)
	})
	if err != nil {
		return err
	}
	v.attach(s, q, "xlsx")
	v.w.Header().Set("Content-Type", workbookType)
	v.w.Header().Set("Content-Length", strconv.Itoa(file.Len()))
	_, _ = file.WriteTo(v.w) // If the browser has left, there is nobody to tell.
	return nil
}
