package dashboard

import (
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/kept"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// maxKeptBytes bounds the memory of the reports that are kept for their next reader.
const maxKeptBytes = 64 << 20

type reportShelf = kept.Shelf[reportQuery, *report.Report]

func newReportShelf(store storage.Storage) *reportShelf {
	return kept.NewShelf[reportQuery, *report.Report](store, maxKeptBytes)
}

// reportQuery is all that a report depends on besides the store and the time, so that it can name a kept one.
type reportQuery struct {
	key string
	// name and scoped are what the user's scope makes of the site.
	name   string
	scoped bool
	// baseline is 0 for the audit's own.
	crawl, baseline int64
	filter          segment.Filter
}

// onReport gives a handler the report that the query names.
func onReport(handle func(*visit, *site, reportQuery) error) handler {
	return func(v *visit, s *site) error {
		crawl, err := v.requiredCrawl(s)
		if err != nil {
			return err
		}
		q := reportQuery{
			key: s.Key, name: s.Name, scoped: s.scoped, crawl: crawl.ID, baseline: int64(v.count("baseline")), filter: v.queriedFilter(),
		}
		switch {
		case q.baseline == 0 && v.query.Get("baseline") != "":
			return storage.ErrNotFound
		case q.baseline == q.crawl:
			return userError{http.StatusBadRequest, "A crawl cannot be compared with itself. Choose two on the site's Crawls tab."}
		case q.baseline > q.crawl: // A comparison runs forward in time.
			v.query.Set("crawl", v.query.Get("baseline"))
			v.query.Set("baseline", strconv.FormatInt(q.crawl, 10))
			return v.redirect(lastSegment(v.r.URL.Path) + "?" + v.query.Encode())
		}
		return explainUnknownPart(q.crawl, handle(v, s, q))
	}
}

func showReport(v *visit, s *site, q reportQuery) error {
	made, err := v.reports.Get(v.ctx, q, func(store storage.Storage) (*report.Report, time.Time, error) {
		return v.makeReport(store, s, q)
	})
	if err != nil {
		return err
	}
	if v.query.Has("download") {
		made = made.Standalone()
		v.attach(s, q, "html")
	}
	header := v.w.Header()
	header.Set("Content-Security-Policy", frameAncestors) // The report carries the rest of its own.
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Length", strconv.Itoa(made.Size()))
	_, _ = made.WriteTo(v.w) // If the browser has left, there is nobody to tell.
	return nil
}

// attach has the browser save the answer, under a name that tells it from the site's other reports.
func (v *visit) attach(s *site, q reportQuery, extension string) {
	words := []string{urls.Hostname(s.Home.Href), q.filter.Template, q.filter.Segment, "crawl", strconv.FormatInt(q.crawl, 10)}
	if q.baseline != 0 {
		words = append(words, "since", strconv.FormatInt(q.baseline, 10))
	}
	isGap := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"*/:<>?\|`, r) }
	name := strings.Join(strings.FieldsFunc(strings.Join(words, " "), isGap), "-") + "." + extension
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// makeReport reads only the store that it is given. It also returns when the report ceases to hold, or zero.
func (v *visit) makeReport(store storage.Storage, s *site, q reportQuery) (made *report.Report, expires time.Time, err error) {
	if expires, err = v.nextExpiry(store, s); err != nil {
		return nil, expires, err
	}
	err = v.inTurn(store, s, q, func(crawl *archive.Crawl, options report.Options) (err error) {
		q.addLinks(&options, crawl)
		made, err = report.Make(v.ctx, store, crawl, options)
		return err
	})
	return made, expires, err
}

// nextExpiry returns when the first of a site's waivers that are in force ends, or zero.
func (v *visit) nextExpiry(store storage.Storage, s *site) (next time.Time, err error) {
	waivers, err := audit.Waivers(v.ctx, store, s.Key)
	for _, waiver := range waivers {
		if !waiver.Expired() && (next.IsZero() || waiver.Expires.Before(next)) {
			next = waiver.Expires
		}
	}
	return next, err
}

// inTurn waits until there is room for another crawl in memory, and gives write what a query names.
func (v *visit) inTurn(store storage.Storage, s *site, q reportQuery, write func(*archive.Crawl, report.Options) error) error {
	select {
	case v.reporting <- struct{}{}:
		defer func() { <-v.reporting }()
	case <-v.ctx.Done():
		return v.ctx.Err()
	}
	crawls := archive.New(store)
	crawl, err := crawls.Crawl(v.ctx, q.key, q.crawl)
	if err != nil {
		return err
	}
	options := report.Options{Name: q.name, Filter: q.filter, NoCommands: q.scoped}
	if options.Audit, err = v.auditIn(store, s, crawl); err != nil {
		return err
	}
	if q.baseline != 0 {
		if options.Baseline, err = crawls.Crawl(v.ctx, q.key, q.baseline); err != nil {
			return err
		}
		if !options.Baseline.State.Ended() {
			message := fmt.Sprintf("Crawl %d has not ended. Choose another on the site's Crawls tab.", q.baseline)
			return userError{http.StatusConflict, message}
		}
	}
	return write(crawl, options)
}

func (q reportQuery) addLinks(options *report.Options, crawl *archive.Crawl) {
	whole := reportQuery{key: q.key, crawl: q.crawl}
	part := reportQuery{key: q.key, crawl: q.crawl, filter: q.filter}
	options.BackURL = address("site", q.key)
	options.FixURL = part.address("fix") + "&id="
	options.PageURL = whole.address("page") + "&url="
	add := func(text, url string) { options.Links = append(options.Links, report.Link{Text: text, URL: url}) }
	if assess.IsSuspect(&crawl.Crawl) && assess.CheckAcceptable(&crawl.Crawl) == nil {
		add("Review or accept this crawl", whole.address("accept"))
	}
	if !q.filter.IsZero() {
		whole.baseline = q.baseline
		add("The whole site", whole.address("report"))
	}
	add("Download the report", q.address("report")+"&download")
	add("Download the workbook", q.address("workbook"))
}

func (q reportQuery) address(route string) string {
	return withFilter(address(route, q.key, "crawl", crawlParam(q.crawl), "baseline", crawlParam(q.baseline)), q.filter)
}
