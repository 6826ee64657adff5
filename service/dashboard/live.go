package dashboard

import (
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/audit"
)

// How often a page asks for news, while something is under way and otherwise. The list of sites costs more, and asks less often.
const (
	busyInterval     = time.Second
	idleInterval     = 3 * time.Second
	busyListInterval = 3 * time.Second
	idleListInterval = 10 * time.Second
)

// watch tells scripts/live.js how to keep a page up to date.
type watch struct {
	Every time.Duration
	// Poll is a cheap address that answers with a Stamp. The page is fetched again when that is not its own, or without a Poll each time.
	Poll, Stamp string
}

// watchOf returns the watch of a page, or nil if it stays as it is. An answer to a form cannot be asked for again.
func (v *visit) watchOf(p page, status int) *watch {
	_, isList := p.(*sitesPage)
	switch f := p.framed(); {
	case f.Still || status != http.StatusOK || v.r.Method == http.MethodPost:
		return nil
	case isList && f.Refresh:
		return &watch{Every: busyListInterval}
	case isList:
		return &watch{Every: idleListInterval}
	case f.Site == nil:
		return nil
	default:
		w := &watch{Every: idleInterval, Poll: address("progress", f.Site.Key), Stamp: v.stamp(f.Site)}
		if f.Refresh {
			w.Every = busyInterval
		}
		return w
	}
}

// stamp changes when a crawl is queued, begins, ends or is audited, and with the site's settings, but not with a crawl's progress.
func (v *visit) stamp(s *site) string {
	state := []any{s.Damaged, s.Status.Busy}
	if added := s.Added; added != nil {
		state = append(state, added.URL, added.Settings, added.NextCrawlAt, added.NextReadAt)
		if added.Job != nil {
			state = append(state, added.Job.Crawl)
		}
		if added.Last != nil {
			state = append(state, added.Last.FinishedAt)
		}
	}
	if crawl := s.Newest; crawl != nil {
		tally, _ := audit.LoadTally(v.ctx, v.store, s.Key, crawl.ID) // It is nil until there is one to show.
		state = append(state, crawl.ID, crawl.State, crawl.Assessment, tally)
		for _, check := range crawl.Checks {
			state = append(state, check.FinishedAt)
		}
	}
	encoded, _ := json.Marshal(state) // It is plain data.
	return strconv.FormatUint(xxhash.Sum64(encoded), 36)
}

// showProgress answers the script with the site's stamp, and the one part that changes during a crawl.
func showProgress(v *visit, s *site) error {
	return v.render(http.StatusOK, "pulse", new(s.frame("Progress", "")))
}
