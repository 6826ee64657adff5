// Package session notices that a crawl which signed in is signed in no longer.
//
// No answer shows that by itself, as an area that is closed to the user asks for a login too. So one that suggests it
// is put to witnesses: pages that have loaded in this crawl, and are requested again.
package session

import (
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// firstSpares is how many witnesses from all over the site the first demand for a login is put to. Later ones get one.
	firstSpares = 4
	// A crawl that can read only its start page is signed out if it ends with minTurnedAway demands for a login, or gets to maxTurnedAway.
	minTurnedAway = 3
	maxTurnedAway = 100
)

// Watch follows the answers of one crawl, in the order of its queue. It is for one goroutine.
type Watch struct {
	// ask requests a URL in full, and returns the records of its redirects.
	ask func(ctx context.Context, url string) ([]*record.Record, error)

	witnesses []*witness
	// byFolder has the first witness at or under each folder, other than the first of all, which is often public.
	byFolder map[string]*witness
	spares   int // how many have been chosen
	// turnedAway are the URLs that asked for a login while the witnesses loaded.
	turnedAway []string
	sawLogout  bool
	// doubted is the last URL whose doubt the witnesses did not bear out.
	doubted string
}

// witness is a page as it first loaded.
type witness struct {
	url, title, h1 string
	text           storage.Hash
	// Neither of the first two is set for a page whose HTML this run has not seen.
	hasPassword, lacksPassword, hasLogout bool
	// asked is when it was last requested again, and found the same.
	asked time.Time
}

// NewWatch returns a watch that requests its witnesses with ask.
func NewWatch(ask func(ctx context.Context, url string) ([]*record.Record, error)) *Watch {
	return &Watch{ask: ask, byFolder: map[string]*witness{}}
}

// Restore notes a page that the crawl stored before it was interrupted.
func (w *Watch) Restore(page *storage.Page) { w.add(page) }

// Note notes records that are beyond doubt.
func (w *Watch) Note(records []*record.Record) {
	last := answer(records).last()
	if last.HasPassword && isLoginForm(last) {
		return
	}
	if added := w.add(&last.Page); added != nil {
		added.hasPassword = last.HasPassword
		added.lacksPassword = !last.HasPassword && !last.Page.NotModified
		added.hasLogout = linksToLogout(last)
		w.sawLogout = w.sawLogout || added.hasLogout
	}
}

func (w *Watch) add(page *storage.Page) *witness {
	if page.Outcome != storage.OutcomeOK || urls.IsWall(page.URL) {
		return nil
	}
	added := &witness{url: page.URL, title: page.Title, h1: page.H1, text: page.Blobs.Text}
	for _, folder := range urls.Folders(page.URL) {
		if w.byFolder[folder] == nil && len(w.witnesses) > 0 {
			w.byFolder[folder] = added
		}
	}
	w.witnesses = append(w.witnesses, added)
	return added
}

// EndedAt reports whether a queued URL's records are those of a visitor who is signed out. If not, it notes them.
func (w *Watch) EndedAt(ctx context.Context, records []*record.Record) (bool, error) {
	if len(records) == 0 {
		return false, nil
	}
	a := answer(records)
	doubt := w.doubt(a)
	if doubt != none {
		last := &a.last().Page
		answered := last.FetchedAt.Add(last.Elapsed + time.Millisecond) // The record's time is rounded down.
		if ended, err := w.confirm(ctx, a.first().URL, doubt, answered); ended || err != nil {
			return ended, err
		}
		w.doubted = a.first().URL
	}
	if doubt == strong && (!a.isPage() || isLoginForm(a.last())) {
		w.turnedAway = append(w.turnedAway, a.first().URL)
	}
	w.Note(records)
	return w.readOnlyStart(maxTurnedAway), nil
}

// Doubt notes that something other than a page, such as a sitemap, may have been withheld at a URL.
func (w *Watch) Doubt(url string) { w.doubted = url }

// Ended asks the witnesses a last time, if there has been any doubt. Those that could bear it out may have come later in the queue.
func (w *Watch) Ended(ctx context.Context) (bool, error) {
	if w.doubted == "" {
		return false, nil
	}
	return w.confirm(ctx, w.doubted, strong, time.Now())
}

// EndedBy reports whether the session had ended when a URL that is no page, such as an asset, gave a doubtful status.
func (w *Watch) EndedBy(ctx context.Context, url string, status int, answered time.Time) (bool, error) {
	if status == http.StatusNotFound {
		return w.confirm(ctx, url, weak, answered)
	}
	return w.confirm(ctx, url, strong, answered)
}

// doubt judges an answer beside the page that loaded last.
func (w *Watch) doubt(a answer) sign {
	if !a.isPage() {
		return a.sign()
	}
	if len(w.witnesses) == 0 || urls.IsWall(a.first().URL) {
		return none
	}
	page, before := a.first(), w.witnesses[len(w.witnesses)-1]
	switch {
	case isLoginForm(a.last()), a.last().HasPassword && !before.hasPassword:
		return strong
	case hasLoginTitle(page), page.Blobs.Text == before.text, before.hasLogout && !linksToLogout(a.last()):
		return weak
	}
	return none
}

// confirm reports whether one witness now asks for a login, or two show a lesser sign. One that has loaded since
// the doubtful answer is not asked again, and a weak doubt ends with the first that loads.
func (w *Watch) confirm(ctx context.Context, url string, doubt sign, answered time.Time) (bool, error) {
	var total sign
	for _, witness := range w.choose(url, doubt) {
		found := none
		if !witness.asked.After(answered) {
			started := time.Now()
			records, err := w.ask(ctx, witness.url)
			if err != nil {
				return false, err
			}
			if found = witness.compare(records); found == none {
				witness.asked = started
			}
		}
		if total += found; total >= strong || total == none && doubt == weak {
			break
		}
	}
	return total >= strong, nil
}

// choose returns the witnesses for a URL: its neighbour, the latest page, and others in case those are public.
func (w *Watch) choose(url string, doubt sign) (chosen []*witness) {
	if len(w.witnesses) == 0 {
		return nil
	}
	add := func(witness *witness) {
		if !slices.Contains(chosen, witness) {
			chosen = append(chosen, witness)
		}
	}
	for _, folder := range slices.Backward(urls.Folders(url)) {
		if neighbour := w.byFolder[folder]; neighbour != nil {
			add(neighbour)
			break
		}
	}
	add(w.witnesses[len(w.witnesses)-1])
	if doubt == weak {
		add(w.witnesses[0])
		return chosen
	}
	for more := true; more; more = w.spares < firstSpares {
		_, place := math.Modf(float64(w.spares) * math.Phi) // These spread evenly, however many there are.
		add(w.witnesses[int(place*float64(len(w.witnesses)))])
		w.spares++
	}
	return chosen
}

// compare judges what a witness answers now.
func (was *witness) compare(records []*record.Record) sign {
	a := answer(records)
	if len(a) == 0 {
		return none
	}
	now := a.last()
	if now.Page.URL != was.url || now.Page.Outcome != storage.OutcomeOK {
		return a.sign()
	}
	isRenamed := now.Page.Title != was.title || now.Page.H1 != was.h1
	switch {
	case now.HasPassword && (was.lacksPassword || isRenamed), isRenamed && hasLoginTitle(&now.Page):
		return strong
	case isRenamed && now.Page.Blobs.Text != was.text, was.hasLogout && !linksToLogout(now):
		return weak
	}
	return none
}

func (w *Watch) readOnlyStart(turnedAway int) bool {
	return len(w.witnesses) <= 1 && !w.sawLogout && len(w.turnedAway) >= turnedAway
}

// NeverBegan reports whether a crawl that has come to its end read only what is public, so that no witness could tell.
// Either nothing loaded but its start page, or it has under half of the pages of an earlier crawl, and several of those
// ask for a login. That crawl had so many pages, and wasPage tells which.
func (w *Watch) NeverBegan(pages int, wasPage func(url string) (bool, error)) (bool, error) {
	if w.sawLogout || 2*len(w.witnesses) >= pages {
		return w.readOnlyStart(minTurnedAway), nil
	}
	lost := 0
	for _, url := range w.turnedAway {
		was, err := wasPage(url)
		if err != nil {
			return false, err
		}
		if was {
			lost++
		}
		if lost == minTurnedAway {
			return true, nil
		}
	}
	return w.readOnlyStart(minTurnedAway), nil
}
