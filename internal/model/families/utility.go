package families

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// minFamily is how many URLs make a family where nothing but their number sets them apart from the site's content.
const minFamily = 4

// tally sums up the rows of a group.
type tally struct {
	rows, read, content int
	// faults counts those that are broken or redirect, other than to a login.
	faults int
	// rejected is true if the crawl skipped some as a family.
	rejected bool
	titles   map[string]bool // of the pages that stand for no other
	// isWay is true if one of them is the site's way to a page of its content.
	isWay bool
}

// utility reports, by ID, which rows are utility URLs.
func (s *survey) utility() []bool {
	utility := make([]bool, len(s.site.Rows))
	if !s.hasDoubt() {
		return utility
	}
	s.dropSharedPlaces()
	tallies := s.tallyGroups()
	for _, row := range s.site.Rows {
		utility[row.ID] = s.views[row] || !s.isContent(row) && s.isUtility(row, tallies[s.groups[row.ID]])
	}
	s.keepWhatContentLeadsTo(utility)
	s.followRedirects(utility)
	return utility
}

// dropSharedPlaces leaves as machinery only the places that have no content.
func (s *survey) dropSharedPlaces() {
	if len(s.machinery) == 0 {
		return
	}
	for _, page := range model.Filter(s.site.Pages, s.isContent) {
		for _, place := range placesOf(page) {
			delete(s.machinery, place)
		}
	}
}

func (s *survey) tallyGroups() map[shape.Group]*tally {
	tallies := map[shape.Group]*tally{}
	for _, row := range s.site.Rows {
		group := s.groups[row.ID]
		if tallies[group] == nil {
			tallies[group] = &tally{titles: map[string]bool{}}
		}
		if s.isContent(row) {
			s.contentPatterns[shape.Parse(row.URL).Pattern()] = true
		}
		if group.Pattern == "" {
			continue
		}
		t := tallies[group]
		t.rows++
		t.isWay = t.isWay || s.revealsContent(row)
		t.rejected = t.rejected || isSkipped(row, storage.ReasonFamily)
		if wasRequested(row) {
			t.read++
		}
		if s.isContent(row) {
			t.content++
		}
		if s.isFault(row) {
			t.faults++
		}
		if row.OK() && !shape.IsCanonicalized(row.Page) {
			t.titles[row.Title+"\n"+string(row.Blobs.Text)] = true
		}
	}
	return tallies
}

// revealsContent reports whether a doubtful page names a page of content that only such pages do.
func (s *survey) revealsContent(page *model.Row) bool {
	return slices.ContainsFunc(s.leads[page], func(led *model.Row) bool {
		isItself := led.URL == page.Canonical && urls.Path(led.URL) == urls.Path(page.URL)
		return !s.linked[led.ID] && led != s.home && led.Indexable && !s.copies[led] && !isItself
	})
}

// isFault reports whether a plain link to a row would be something to mend.
func (s *survey) isFault(row *model.Row) bool {
	switch row.Outcome {
	case storage.OutcomeBroken:
		return row.Status != http.StatusUnauthorized && row.Status != http.StatusForbidden
	case storage.OutcomeRedirect:
		return row.Reason != storage.ReasonAction && !isAccountPage(row.FinalURL)
	default:
		return row.OK() && pagekind.NotFoundIn(row.Page, "") != ""
	}
}

// isUtility judges a row that is not known to be content, with the tally of its group.
func (s *survey) isUtility(row *model.Row, t *tally) bool {
	group, u := s.groups[row.ID], shape.Parse(row.URL)
	switch {
	case isSkipped(row, storage.ReasonFamily), isSkipped(row, storage.ReasonAction), isLottery(row):
		return true
	case !wasRequested(row) && t.rejected && t.content == 0:
		return true
	case !wasRequested(row) && (t.read == 0 && !s.isMachinery(row) || t.content > 0 || s.contentPatterns[u.Pattern()]):
		return false // Nothing is known against it.
	case t.isWayIn(group):
		return false
	case group.Tie >= shape.Satellite && s.isFault(row): // A plain link to it is to be mended.
		return s.isMachinery(row) && (row.Reason == "" || group.Tie == shape.Satellite && !t.mostlyFails())
	case s.isMachinery(row), s.isAccountForm(row):
		return true
	}
	isMany := t.rows >= minFamily
	isBarren := t.content == 0 && !s.contentPatterns[u.Pattern()] && !t.mostlyFails()
	switch group.Tie {
	case shape.Indirect:
		return wasRequested(row) || !u.IsPlain()
	case shape.Tool:
		return isMany || !s.isFault(row)
	case shape.Nofollow: // A soft 404 is a fault of the server's, whatever links to it.
		return isMany && (!row.OK() || !s.isFault(row)) || shape.IsNoindex(row.Page) && !s.isFault(row)
	case shape.Satellite:
		return isBarren && (isMany || u.HasVerb() || !u.IsPlain() && shape.IsNoindex(row.Page))
	case shape.Variant:
		return isBarren && (isMany || u.HasVerb())
	case shape.Address:
		return isBarren && isMany && len(t.titles) < 2
	default:
		return false
	}
}

// isMachinery reports whether a row is at a path or in a namespace that has other pages' satellites, and no content.
func (s *survey) isMachinery(row *model.Row) bool {
	return slices.ContainsFunc(placesOf(row), func(place string) bool { return s.machinery[place] })
}

func (t *tally) mostlyFails() bool { return 2*t.faults > t.read }

// isWayIn reports whether a group is lists that the site's content links to, and that lead to more of it.
func (t *tally) isWayIn(group shape.Group) bool {
	return t.isWay && (group.Tie == shape.Variant || group.Tie == shape.Address)
}

// isAccountForm reports whether a row is a noindex login or the like. An article or a product may have such a name too.
func (s *survey) isAccountForm(row *model.Row) bool {
	if !shape.IsNoindex(row.Page) || !isAccountPage(row.URL) || row.WordCount > shape.MaxFormWords {
		return false
	}
	u := shape.Parse(row.URL)
	folder, _ := u.Last()
	return folder == "/" || !s.contentPatterns[u.Pattern()] || isAccountPage(u.Origin+folder)
}

// isAccountPage reports whether a path has one of the usual names for a login or what belongs to it.
func isAccountPage(url string) bool {
	_, name := shape.Parse(url).Last()
	name = strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
	name = strings.NewReplacer("-", "", "_", "").Replace(name)
	endings := []string{"login", "logon", "signin", "signup", "register", "password", "account", "cart", "basket", "checkout"}
	return len(name) <= 16 && slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// keepWhatContentLeadsTo takes back the URLs that were only Indirect because of a page that turned out to be no utility page:
// the next page of a noindex list, and whatever it lists.
func (s *survey) keepWhatContentLeadsTo(utility []bool) {
	pages := model.Filter(s.site.Pages, func(page *model.Row) bool { return !utility[page.ID] })
	for i := 0; i < len(pages); i++ {
		page := pages[i]
		for _, led := range s.leads[page] {
			if utility[led.ID] && s.groups[led.ID].Tie == shape.Indirect && wasRequested(led) && s.continues(page, led) {
				utility[led.ID] = false
				pages = append(pages, led)
			}
		}
	}
}

// continues reports whether a page's link would be the site's own if the page were indexable.
func (s *survey) continues(page, led *model.Row) bool {
	source := shape.NewSource(page.Page, s.noindexSite)
	source.Doubtful = false
	goesOn := source.IsContinuedBy(shape.Parse(led.URL)) || urls.Path(led.URL) == urls.Path(page.URL) && s.revealsContent(led)
	return !s.isMachinery(led) && (goesOn || source.Group(led.URL, false).Tie >= shape.Address)
}

// followRedirects marks what only utility URLs redirect to, unless that is content.
func (s *survey) followRedirects(utility []bool) {
	for _, row := range s.site.Rows {
		if row.Outcome != storage.OutcomeRedirect || !utility[row.ID] {
			continue
		}
		passed := []*model.Row{row.Final}
		for _, hop := range row.Redirects {
			passed = append(passed, s.site.Row(hop.URL))
		}
		for _, next := range passed {
			if next != nil && s.groups[next.ID].Tie == 0 && !s.isContent(next) {
				utility[next.ID] = true
			}
		}
	}
}
