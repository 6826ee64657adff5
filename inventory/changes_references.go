package inventory

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/references"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// turn is a URL that one crawl's check found alive, and the other's dead.
type turn struct{ was, is *storage.CheckResult }

// noteReferences notes the assets and outside URLs that died or came back. The snapshots are the crawls as they were stored.
func (c *comparison) noteReferences(ctx context.Context, before, after *snapshot.Snapshot) error {
	if c.OtherVisitor {
		return nil
	}
	turns, err := turnsBetween(ctx, before, after)
	if len(turns) == 0 {
		return err
	}
	finder, err := references.New(ctx, &after.Crawl.Crawl, after.Site)
	if err != nil {
		return err
	}
	for _, summary := range after.Crawl.Checks {
		targets, err := finder.Targets(ctx, summary.Check)
		if err != nil {
			return err
		}
		for _, target := range targets {
			// The status of a file that both crawls requested has been compared.
			if t, turned := turns[target.URL]; turned && (!wasRequested(before.Row(target.URL)) || !wasRequested(after.Row(target.URL))) {
				c.noteTurn(t, summary.Check, target, after.Site)
				delete(turns, target.URL)
			}
		}
	}
	return nil
}

// checkCaveats names the checks that only one of two crawls ran.
func checkCaveats(before, after *storage.Crawl) (caveats []string) {
	for _, pair := range [][2]*storage.Crawl{{before, after}, {after, before}} {
		lacking, other := pair[0], pair[1]
		checks := slices.DeleteFunc(listing.Unchecked(lacking), func(check storage.Check) bool { return other.Checked(check) == nil })
		if len(checks) > 0 {
			names := listing.CheckNames(checks)
			caveats = append(caveats, fmt.Sprintf("Crawl %d did not check its %s, so they are not compared.", lacking.ID, names))
		}
	}
	return caveats
}

func wasRequested(row *model.Row) bool { return row != nil && row.Status != 0 }

func turnsBetween(ctx context.Context, before, after *snapshot.Snapshot) (map[string]turn, error) {
	if len(before.Crawl.Checks) == 0 || len(after.Crawl.Checks) == 0 {
		return nil, nil
	}
	earlier, err := before.CheckResults(ctx)
	if err != nil {
		return nil, err
	}
	later, err := after.CheckResults(ctx)
	turns := map[string]turn{}
	for url, is := range later {
		was := earlier[url]
		if was != nil && was.Verdict != is.Verdict && was.Verdict != storage.VerdictUnknown && is.Verdict != storage.VerdictUnknown {
			turns[url] = turn{was, is}
		}
	}
	return turns, err
}

func (c *comparison) noteTurn(t turn, check storage.Check, target *references.Target, site *model.Site) {
	kind, noun, tier := ChangeAsset, "asset", tierSignal
	if check == storage.CheckOutside {
		kind, noun, tier = ChangeOutside, "outside URL", tierDetail
	}
	subject := changeSubject{ChangedPage: ChangedPage{URL: target.URL, Before: checkAnswer(t.was), After: checkAnswer(t.is)}}
	says := "died: " + subject.After
	if t.is.Verdict == storage.VerdictAlive {
		says, tier = "came back (before: "+subject.Before+")", tierDetail
	}
	links := make([]ChangedLink, len(target.Users))
	for i, id := range target.Users {
		links[i] = ChangedLink{Source: site.Rows[id].URL, Target: target.URL}
		subject.score += site.Rows[id].Graph.LinkScore
	}
	note := c.note(kind, tier, subject, says)
	note.noun = noun
	note.links = links
}

// checkAnswer says how a live or dead URL answered.
func checkAnswer(result *storage.CheckResult) string {
	switch {
	case result.Status >= http.StatusBadRequest || result.Verdict == storage.VerdictAlive:
		return fetch.StatusLine(result.Status)
	case result.Reason == storage.ReasonDNS:
		return "no such host"
	}
	return "no answer for days"
}

// sameChecks reports whether two records of a crawl have the same results of checks.
func sameChecks(a, b []storage.CheckSummary) bool {
	return slices.EqualFunc(a, b, func(a, b storage.CheckSummary) bool {
		return a.Check == b.Check && a.StartedAt.Equal(b.StartedAt) && a.FinishedAt.Equal(b.FinishedAt) && a.Unasked == b.Unasked
	})
}
