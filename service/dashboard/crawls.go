package dashboard

import (
	"cmp"
	"math"
	"net/http"
	"strconv"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/storage"
)

const crawlsPerPage = 25

// crawlRow is a crawl in words.
type crawlRow struct {
	*storage.Crawl
	Profile, Took string
	Status        status
	HasReport     bool
	// Acceptable is true if it is not sound, and the user can accept it as the site.
	Acceptable bool
}

func (s *site) row(crawl *storage.Crawl) crawlRow {
	row := crawlRow{Crawl: crawl, Profile: profileName(optionsOf(crawl).Profile), Status: crawlStatus(crawl)}
	row.Acceptable = !assess.IsSound(crawl) && assess.CheckAcceptable(crawl) == nil && !s.Status.Busy
	if s.isProcessing(crawl.ID) {
		row.Status = status{Label: "Under way", Tone: working, Busy: true}
	} else if crawl.State.Ended() {
		row.Took = duration(crawl.FinishedAt.Sub(crawl.StartedAt))
		row.HasReport = true
	}
	return row
}

// history is some of a site's crawls, newest first. Older is the ID of the next, or 0.
type history struct {
	Crawls []crawlRow
	Older  int64
}

// history returns the crawls from an ID down; 0 is the newest.
func (v *visit) history(s *site, from int64, limit int) (h history, err error) {
	crawls, err := v.store.Crawls(v.ctx, s.Key, cmp.Or(from, math.MaxInt64), limit+1)
	if len(crawls) > limit {
		crawls, h.Older = crawls[:limit], crawls[limit].ID
	}
	for i := range crawls {
		h.Crawls = append(h.Crawls, s.row(&crawls[i]))
	}
	return h, err
}

type crawlsPage struct {
	frame
	history
	Pager pager
}

func showCrawls(v *visit, s *site) error {
	from := int64(v.count("from"))
	h, err := v.history(s, from, crawlsPerPage)
	if err != nil {
		return err
	}
	p := &crawlsPage{s.frame("Crawls", "crawls"), h, pager{BackLabel: "Newest", NextLabel: "Older"}}
	if from != 0 {
		p.Pager.Back = address("crawls", s.Key)
	}
	if h.Older != 0 {
		p.Pager.Next = address("crawls", s.Key) + "&from=" + strconv.FormatInt(h.Older, 10)
	}
	return v.render(http.StatusOK, "crawls", p)
}
