// Package dashboard is the web interface of a [service.Service]: its sites and their settings, crawls and their
// progress, reports, fixes and search.
//
// It has no login of its own. Mount it behind yours, and set [Config.Scope] if users may not see each other's sites.
// Its pages are rendered on the server, load nothing from elsewhere and work without JavaScript.
package dashboard

import (
	"cmp"
	"log/slog"
	"net/http"

	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	maxFormBytes = 64 << 10
	// maxReports is how many reports are made at once, as each holds a whole crawl in memory.
	maxReports = 2
)

// Config sets up a dashboard. Every field is optional.
type Config struct {
	// Scope returns the sites that a request's user may see and change. If it fails, the answer is 403.
	// Default: everyone may see and change every site.
	Scope func(*http.Request) (Scope, error)
	// Logger gets the failures that a user is told nothing about. Default: no logging.
	Logger *slog.Logger
}

type dashboard struct {
	service *service.Service
	store   storage.Storage
	config  Config
	routes  map[string]route
	origins *http.CrossOriginProtection
	// previewing has a token for each preview that is running.
	previewing chan struct{}
	// reporting has a token for each report that is being made.
	reporting chan struct{}
	reports   *reportShelf
}

// handler is given the site that the query names, which is nil for the list of sites and for adding a new one.
type handler func(*visit, *site) error

// route has a page's handlers. Only post changes anything.
type route struct {
	get, post handler
	// maxBytes is the limit for a form that has a file.
	maxBytes int64
	// again answers a form that is sent a second time, when the first has left no site under the key.
	again func(*visit) error
}

// New returns the dashboard of a service. Mount it at any path that ends in a slash, with or without
// [http.StripPrefix]: it reads only the last segment of a path, and all its links are relative.
// It only queues crawls, so something must call [service.Service.Run] or run workers.
func New(svc *service.Service, config Config) http.Handler {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	return &dashboard{
		service: svc, store: svc.Store(), config: config,
		origins: http.NewCrossOriginProtection(), reporting: make(chan struct{}, maxReports), reports: newReportShelf(svc.Store()),
		previewing: make(chan struct{}, maxPreviews),
		routes: map[string]route{
			"":           {get: showSites},
			"add":        {get: showAdd, post: addSite},
			"site":       {get: showOverview},
			"progress":   {get: showProgress},
			"start":      {post: startCrawl},
			"cancel":     {post: cancelCrawl},
			"accept":     {get: showDoubt, post: acceptCrawl},
			"crawls":     {get: showCrawls},
			"report":     {get: onReport(showReport)},
			"workbook":   {get: onReport(sendWorkbook)},
			"brand":      {get: showBrand, post: saveBrand, maxBytes: maxUploadBytes},
			"fixes":      {get: showFixes},
			"fix":        {get: onCase(showCase), post: onCase(openFix)},
			"waive":      {post: onCase(waiveFindings)},
			"note":       {post: onCase(noteFix)},
			"extend":     {post: onCase(extendWaiver)},
			"reopen":     {post: reopenFix},
			"close":      {post: closeFix},
			"findings":   {get: showFindings},
			"page":       {get: showPageScreen},
			"checks":     {get: showReferences},
			"search":     {get: showSearch},
			"settings":   {get: onAdded(showSettings), post: onAdded(saveSettings)},
			"exclusions": {get: onAdded(showExclusions), post: onAdded(saveExclusions)},
			"segments":   {get: onSegments(showSegments), post: onSegments(changeSegments)},
			"fields":     {get: onFields(showFields), post: onFields(changeFields)},
			"alerts":     {get: onAdded(showAlerts), post: onAdded(changeAlerts)},
			"ownership":  {get: onOwnership(showOwnership), post: onOwnership(changeOwnership)},
			"remove":     {get: showRemove, post: removeSite, again: showRemoved},
			"address":    {get: onAdded(showAddress), post: onAdded(saveAddress), again: followMove},
		},
	}
}

func (d *dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", assets().Policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "same-origin") // With no-referrer, a form's Origin would be null.
	v := &visit{dashboard: d, w: w, r: r, ctx: r.Context(), query: r.URL.Query()}
	if err := v.serve(); err != nil {
		v.fail(err)
	}
}

func (r route) methods() string {
	switch {
	case r.get == nil:
		return "POST"
	case r.post == nil:
		return "GET, HEAD"
	}
	return "GET, HEAD, POST"
}
