package sample

import (
	"net/http"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// answer is what one record says for the groups that it belongs to or was found through.
type answer struct {
	url           string
	group, source *group // either may be nil
	content       bool
	fault         bool
	// stock is true if it is content that many URLs answer with. One such answer is a form; several are pages with many URLs.
	stock bool
}

// likeAnswers is the answers with one likeness.
type likeAnswers struct {
	original answer
	size     int
}

// Record takes in what a URL answered.
func (s *Sampler) Record(page *storage.Page) {
	if page.Outcome == storage.OutcomeSkipped {
		return
	}
	a := answer{url: page.URL, content: shape.IsContent(page, s.NoindexSite), fault: page.Outcome != storage.OutcomeOK}
	s.sections.Add(page, a.content, shape.GroupNamed(page.Lead.Group), shape.GroupNamed(page.Lead.Source))
	if page.Lead.Group != "" {
		a.group = s.group(page.Lead.Group)
		a.group.read++
	}
	if page.Lead.Source != "" {
		a.source = s.group(page.Lead.Source)
	}
	switch {
	case page.Status == http.StatusUnauthorized, page.Status == http.StatusForbidden, shape.IsCanonicalized(page):
	case page.Outcome == storage.OutcomeNotHTML:
	case page.Outcome == storage.OutcomeDisallowed: // Its site has said that it is no content.
		a.fault = false
		s.count(a, 1)
	case a.group != nil && page.Outcome == storage.OutcomeOK && !a.content && pagekind.NotFoundIn(page, "") != "":
		a.fault = true
		s.count(a, 1)
	case page.Outcome == storage.OutcomeRedirect: // Those that end on one path, as at a login, are alike.
		s.countOriginal(a, urls.Origin(page.FinalURL)+urls.Path(page.FinalURL))
	case page.Outcome == storage.OutcomeOK:
		s.countOriginal(a, shape.Likeness(page))
	default:
		s.count(a, 1)
	}
}

// countOriginal counts, of the answers with the same likeness, only that of the shortest URL.
func (s *Sampler) countOriginal(a answer, likeness string) {
	key := xxhash.Sum64String(likeness)
	alike, found := s.originals[key]
	if found {
		s.count(alike.original, -1)
		if shape.ShortestFirst(alike.original.url, a.url) < 0 {
			a = alike.original
		}
	}
	a.stock = a.group != nil && alike.size+1 >= shape.ManyAlike
	s.originals[key] = likeAnswers{a, alike.size + 1}
	s.count(a, 1)
}

func (s *Sampler) count(a answer, n int) {
	if a.group != nil {
		a.group.distinct += n
		if a.fault {
			a.group.faults += n
		}
	}
	if !a.content {
		return
	}
	weight := n * pageWeight
	if a.stock {
		weight = n * stockWeight
	}
	s.content += n
	s.patterns[shape.Parse(a.url).Pattern()] += weight
	if a.group != nil {
		a.group.content += weight
	}
	if a.source != nil && !a.stock {
		a.source.revealed += n
	}
}
