package families

import (
	"context"
	"maps"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// survey is how each URL of a crawl is tied to the site.
type survey struct {
	site        *model.Site
	home        *model.Row
	noindexSite bool
	// groups has the best group that a link puts each row in, by ID.
	groups []shape.Group
	// linked is true for a row that a page which is not doubtful names, or redirects lead to from one.
	linked []bool
	// leads has the rows that each doubtful page names.
	leads map[*model.Row][]*model.Row
	// machinery has the paths and namespaces where other pages' satellites are.
	machinery map[string]bool
	// possibleViews are from [findViews], and views those of them to which no other indexable page links.
	views, possibleViews map[*model.Row]bool
	// contentPatterns has the [shape.URL.Pattern] of each page of content.
	contentPatterns map[string]bool
	// copies has the pages that would be content if they did not repeat an answer.
	copies map[*model.Row]bool
	// inSection has the pages from [survey.findSections].
	inSection map[*model.Row]bool
}

func newSurvey(ctx context.Context, crawl *storage.Crawl, site *model.Site) (*survey, error) {
	s := &survey{
		site: site, home: site.Row(crawl.Home), groups: make([]shape.Group, len(site.Rows)), linked: make([]bool, len(site.Rows)),
		leads: map[*model.Row][]*model.Row{}, machinery: map[string]bool{}, contentPatterns: map[string]bool{},
		copies: map[*model.Row]bool{},
	}
	s.noindexSite = s.home != nil && shape.IsNoindex(s.home.Page)
	s.possibleViews = findViews(site, s.home)
	s.views = maps.Clone(s.possibleViews)
	repeats := s.findRepeats()
	if !s.hasDoubt() && len(repeats) == 0 {
		return s, nil
	}
	mentions, err := site.Mentions(ctx)
	if err != nil {
		return nil, err
	}
	for _, page := range site.Pages {
		s.readLinks(page, mentions[page.PageID])
	}
	for _, pages := range repeats {
		s.markCopies(pages)
	}
	s.inSection = s.findSections()
	return s, nil
}

// hasDoubt reports whether any row might be a utility URL.
func (s *survey) hasDoubt() bool {
	for _, row := range s.site.Rows {
		if !s.isContent(row) || s.possibleViews[row] {
			return true
		}
	}
	return false
}

// isContent reports whether a row is part of the site whatever links to it.
func (s *survey) isContent(row *model.Row) bool {
	if s.copies[row] {
		return false
	}
	isListed := row.Graph.InSitemap && !isSkipped(row, storage.ReasonAction)
	return row == s.home || isListed || s.inSection[row] || shape.IsContent(row.Page, s.noindexSite)
}

func isSkipped(row *model.Row, reason storage.Reason) bool {
	return row.Outcome == storage.OutcomeSkipped && row.Reason == reason
}

func (s *survey) readLinks(page *model.Row, mentions []model.Mention) {
	source := shape.NewSource(page.Page, s.noindexSite)
	source.Doubtful = source.Doubtful && !s.isContent(page)
	for _, mention := range mentions {
		if row := s.site.Rows[mention.ID()]; mention.IsReference() {
			s.readReference(page, source, row)
		} else if row != page {
			s.readTarget(page, source, row, mention.Nofollow())
		}
	}
}

func (s *survey) readTarget(page *model.Row, source *shape.Source, row *model.Row, nofollow bool) {
	if page.Indexable && len(s.views) > 0 && !s.possibleViews[page] {
		delete(s.views, row)
	}
	s.noteLead(page, source, row)
	if s.groups[row.ID].Tie != shape.Direct {
		// Whether a doubtful page's list goes on is for keepWhatContentLeadsTo.
		s.noteLink(page, row, source.Group(row.URL, nofollow || source.Doubtful))
	}
}

func (s *survey) readReference(page *model.Row, source *shape.Source, row *model.Row) {
	s.noteLead(page, source, row)
	if source.Doubtful || row.URL != page.Canonical && !shape.Parse(row.URL).IsPlain() {
		s.noteLink(page, row, source.Group(row.URL, true))
	} else {
		s.noteLink(page, row, shape.Group{Tie: shape.Direct})
	}
}

func (s *survey) noteLead(page *model.Row, source *shape.Source, row *model.Row) {
	for _, led := range [...]*model.Row{row, row.Final} {
		switch {
		case led == nil:
		case !source.Doubtful:
			s.linked[led.ID] = true
		case !s.linked[led.ID] && led != page:
			s.leads[page] = append(s.leads[page], led)
		}
	}
}

func (s *survey) noteLink(page, row *model.Row, group shape.Group) {
	if group.Tie > s.groups[row.ID].Tie {
		s.groups[row.ID] = group
	}
	if group.Tie.IsAbout() && urls.Path(row.URL) != urls.Path(page.URL) {
		places := placesOf(row)
		if !strings.Contains(row.URL, "?") {
			places = places[1:] // Its path is its own.
		}
		for _, place := range places {
			s.machinery[place] = true
		}
	}
}

// placesOf returns a URL without its query, and the namespace of its path if it has one.
func placesOf(row *model.Row) []string {
	u := shape.Parse(row.URL)
	places := []string{u.Origin + u.Path}
	if namespace := u.Namespace(); namespace != "" {
		places = append(places, u.Origin+namespace)
	}
	return places
}
