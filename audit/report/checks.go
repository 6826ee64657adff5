package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/lookup/checked"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// These bound what is listed for one reason. Reasons are few, as they are the crawler's own.
const (
	maxDoubtHosts = 20
	maxDoubtURLs  = 5
)

// unchecked is the line that says what the crawl did not request.
type unchecked struct {
	What string
	// Command is empty if the crawl kept too little to be checked, or the report has no commands.
	Command string
}

func newUnchecked(s *site) *unchecked {
	checks := listing.Unchecked(&s.crawl.Crawl)
	if checks == nil {
		return nil
	}
	line := &unchecked{What: listing.CheckNames(checks)}
	if !s.isMinimal() {
		line.Command = s.checkCommand(checks...)
	}
	return line
}

func (s *site) checkCommand(checks ...storage.Check) string {
	return s.commands.onCrawl("audit " + listing.CheckFlag(checks...))
}

// checks is what became of the assets and the outside links.
type checks struct {
	Cards []checkCard
	// WholeSite is true if the cards count more than the report is about.
	WholeSite bool
}

type checkCard struct {
	Check     storage.Check
	Title     string
	CheckedAt time.Time
	Counts    []count
	// Shortfall says why it is worth running again, and Rerun what Command then does.
	Shortfall, Command, Rerun string
	Doubts                    []doubt
	// Export is the command that lists every URL.
	Export string
}

// doubt is the URLs of which one reason kept a check from telling.
type doubt struct {
	Reason string
	URLs   int
	// Hosts are those with the most URLs, and More counts the rest.
	Hosts []doubtHost
	More  int
}

type doubtHost struct {
	Name  string
	URLs  int
	First []doubtURL
	More  int
}

type doubtURL struct {
	URL, Page look.Link
	Detail    string
	MorePages int
}

func (v *view) loadChecks(ctx context.Context, s *site) error {
	if len(s.crawl.Checks) == 0 {
		return nil
	}
	v.Checks = &checks{WholeSite: s.isPart()}
	for _, summary := range s.crawl.Checks {
		unknown, err := checked.List(ctx, s.crawl, checked.Query{Check: summary.Check, Verdicts: []storage.Verdict{storage.VerdictUnknown}})
		if err != nil {
			return err
		}
		card := newCheckCard(s, summary)
		card.Export = s.commands.onPart("export " + string(summary.Check))
		card.Doubts = s.doubts(s.usedInPart(unknown))
		v.Checks.Cards = append(v.Checks.Cards, card)
	}
	return nil
}

func newCheckCard(s *site, summary storage.CheckSummary) checkCard {
	card := checkCard{
		Check: summary.Check, Title: look.Heading(listing.CheckName(summary.Check)), CheckedAt: summary.StartedAt,
		Shortfall: look.Sentence(listing.CheckShortfall(summary)), Command: s.checkCommand(summary.Check), Rerun: listing.CheckRerun(summary),
		Counts: []count{{"Alive", summary.Alive}, {"Dead", summary.Dead}, {"Could not tell", summary.Unknown}},
	}
	if summary.Cached > 0 {
		card.Counts = slices.Insert(card.Counts, 1, count{"Of those, known from an earlier check", summary.Cached})
	}
	if summary.Unasked > 0 {
		card.Counts = append(card.Counts, count{"Not asked", summary.Unasked})
	}
	return card
}

// usedInPart narrows references to their uses on the pages that the report is about.
func (s *site) usedInPart(references []archive.Reference) (used []archive.Reference) {
	for _, reference := range references {
		reference.Pages = slices.DeleteFunc(slices.Clone(reference.Pages), func(url string) bool { return !s.selection.Has(url) })
		if len(reference.Pages) > 0 {
			used = append(used, reference)
		}
	}
	return used
}

func (s *site) doubts(unknown []archive.Reference) (doubts []doubt) {
	for _, sameReason := range largestGroups(unknown, func(r archive.Reference) string { return phrase.Failure(r.Result) }) {
		hosts := largestGroups(sameReason, func(r archive.Reference) string { return urls.Hostname(r.URL) })
		d := doubt{Reason: look.Quote(phrase.Failure(sameReason[0].Result)), URLs: len(sameReason), More: max(0, len(hosts)-maxDoubtHosts)}
		for _, sameHost := range first(hosts, maxDoubtHosts) {
			d.Hosts = append(d.Hosts, s.doubtHost(sameHost))
		}
		doubts = append(doubts, d)
	}
	return doubts
}

func (s *site) doubtHost(references []archive.Reference) doubtHost {
	host := doubtHost{Name: look.Quote(urls.Hostname(references[0].URL)), URLs: len(references), More: max(0, len(references)-maxDoubtURLs)}
	for _, reference := range first(references, maxDoubtURLs) {
		host.First = append(host.First, doubtURL{
			URL: s.link(reference.URL), Page: s.link(reference.Pages[0]), MorePages: len(reference.Pages) - 1,
			Detail: look.Quote(fetch.PublicDetail(reference.Result.Reason, reference.Result.Detail)),
		})
	}
	return host
}

// largestGroups groups items by a key. The largest group comes first, and of equal ones the one met first.
func largestGroups[T any](items []T, key func(T) string) (groups [][]T) {
	var keys pool[string]
	for _, item := range items {
		index, isNew := keys.add(key(item))
		if isNew {
			groups = append(groups, nil)
		}
		groups[index] = append(groups[index], item)
	}
	slices.SortStableFunc(groups, func(a, b []T) int { return cmp.Compare(len(b), len(a)) })
	return groups
}
