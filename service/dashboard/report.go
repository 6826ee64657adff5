package dashboard

import (
	"bytes"
	"errors"
	"fmt"
	"mime"
	"net/http"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func showReport(v *visit, s *site) error {
	crawl, err := v.namedCrawl(s)
	if err != nil {
		return err
	}
	options, download := report.Options{Name: s.Name}, v.query.Has("download")
	if !download {
		options.BackURL, options.FixURL = address("site", s.Key), fmt.Sprintf("%s&crawl=%d&id=", address("fix", s.Key), crawl.ID)
	}
	html, err := v.makeReport(s, crawl, options)
	if err != nil {
		return err
	}
	if download {
		name := fmt.Sprintf("%s-crawl-%d.html", urls.Hostname(crawl.StartURL), crawl.ID)
		v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	}
	v.w.Header().Set("Content-Security-Policy", frameAncestors) // The report carries the rest of its own.
	v.send(http.StatusOK, html)
	return nil
}

// auditOf returns a crawl's audit, and makes it if nobody else is going to.
func (v *visit) auditOf(s *site, crawl *archive.Crawl) (*audit.Result, error) {
	if crawl.State.Ended() && !s.isProcessing(crawl.ID) {
		return audit.LoadOrRun(v.ctx, v.store, crawl)
	}
	result, err := audit.Load(v.ctx, v.store, crawl)
	if errors.Is(err, storage.ErrNotFound) {
		message := fmt.Sprintf("Crawl %d is audited when it has ended, and has no report until then.", crawl.ID)
		return nil, userError{http.StatusConflict, message}
	}
	return result, err
}

func (v *visit) makeReport(s *site, crawl *archive.Crawl, options report.Options) (*bytes.Buffer, error) {
	select {
	case v.reporting <- struct{}{}:
		defer func() { <-v.reporting }()
	case <-v.ctx.Done():
		return nil, v.ctx.Err()
	}
	if _, err := v.auditOf(s, crawl); err != nil {
		return nil, err
	}
	var html bytes.Buffer
	return &html, report.Write(v.ctx, &html, v.store, crawl, options)
}
