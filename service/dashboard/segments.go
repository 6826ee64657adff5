package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/patterns"
	"github.com/sitewalk-go/sitewalk/storage"
)

type segmentRow struct {
	Name, Lines string
	tally
}

// segmentsPage lists a site's segments. Its form changes the one that the query names, or else adds one.
type segmentsPage struct {
	frame
	Segments       []*segmentRow
	Editing        segment.Segment
	Name, Patterns input
	Was, Error     string
	// Matches has the patterns of the form. Unsaved is true if those are not stored.
	Matches matchList
	Unsaved bool
}

func onSegments(handle func(*visit, *segmentsPage) error) handler {
	return func(v *visit, s *site) error {
		segments, err := segment.List(v.ctx, v.store, s.Key)
		if err != nil {
			return err
		}
		p := &segmentsPage{frame: s.frame("Segments", "settings"), Matches: matchList{Key: s.Key}}
		for _, one := range segments {
			selection, err := one.Selection()
			if err != nil {
				return err
			}
			lines := patterns.List{Home: s.Home.Href, Stored: one.Patterns}.Text()
			p.Segments = append(p.Segments, &segmentRow{one.Name, strings.ReplaceAll(lines, "\n", "  "), tally{test: selection.Has}})
			if strings.EqualFold(one.Name, v.query.Get("name")) {
				p.Editing = one
			}
		}
		p.Name = input{Name: "name", Value: p.Editing.Name}
		p.Patterns = input{Name: "patterns", Value: p.list().Text()}
		p.Was = fingerprint(p.Editing)
		return handle(v, p)
	}
}

func (p *segmentsPage) list() patterns.List {
	return patterns.List{Home: p.Site.Home.Href, Stored: p.Editing.Patterns, Check: segment.CheckPattern}
}

func showSegments(v *visit, p *segmentsPage) error {
	if v.query.Has("name") && p.Editing.Name == "" {
		p.Error = "There is no such segment any more. You can add it here."
	}
	return p.render(v, http.StatusOK, p.Editing.Patterns)
}

func changeSegments(v *visit, p *segmentsPage) error {
	if v.field("action") == "remove" {
		if err := unlessGone(segment.Remove(v.ctx, v.store, p.Site.Key, v.query.Get("name"))); err != nil {
			return err
		}
		return v.redirect(p.Site.after("segments", segmentRemoved))
	}
	p.Name = v.input("name")
	p.Patterns = v.textarea("patterns")
	p.Unsaved = true
	sent := p.read()
	switch {
	case p.Patterns.Error != "":
		p.Was = v.field("was")
		return p.render(v, http.StatusUnprocessableEntity, nil)
	case v.field("action") == "preview":
		p.Was = v.field("was")
		return p.render(v, http.StatusOK, sent.Patterns)
	}
	return p.save(v, sent)
}

func (p *segmentsPage) save(v *visit, sent segment.Segment) error {
	old := p.Editing
	if v.isStale(p.Was) {
		old = segment.Segment{Name: v.query.Get("name")} // It is like none that is stored.
	}
	switch err := segment.Replace(v.ctx, v.store, p.Site.Key, old, sent); {
	case err == nil:
		return v.redirect(p.Site.after("segments", segmentSaved, "name", sent.Name))
	case errors.Is(err, storage.ErrConflict) && p.isTaken(sent.Name):
		p.Name.Error = "Another segment has this name. Choose another, or change that one."
	case errors.Is(err, storage.ErrConflict):
		p.Error = fmt.Sprintf(changedMeanwhile, "segment")
	case errors.Is(err, sitewalk.ErrInvalid):
		p.Name.Error = look.Sentence(err.Error())
	default:
		return err
	}
	return p.render(v, http.StatusUnprocessableEntity, sent.Patterns)
}

func (p *segmentsPage) read() segment.Segment {
	sent, faults := p.list().Read(p.Patterns.Value)
	if len(sent)+len(faults) == 0 {
		faults = []string{"Enter at least one line, such as /blog/."}
	}
	p.Patterns.Error = strings.Join(faults, " ")
	return segment.Segment{Name: p.Name.Value, Patterns: sent}
}

func (p *segmentsPage) isTaken(name string) bool {
	return !strings.EqualFold(name, p.Editing.Name) &&
		slices.ContainsFunc(p.Segments, func(row *segmentRow) bool { return strings.EqualFold(row.Name, name) })
}

// render shows the page with the pages of each segment, and of each of the form's patterns.
func (p *segmentsPage) render(v *visit, status int, list []string) error {
	crawl, err := v.current(p.Site)
	if err != nil {
		return err
	}
	for _, pattern := range list {
		selection, err := segment.Segment{Patterns: []string{pattern}}.Selection()
		if err != nil {
			return err
		}
		row := &patternRow{Line: patterns.Describe(p.Site.Home.Href, pattern), tally: tally{test: selection.Has}}
		p.Matches.Rows = append(p.Matches.Rows, row)
	}
	tallies := p.Matches.tallies()
	for _, row := range p.Segments {
		tallies = append(tallies, &row.tally)
	}
	if p.Matches.census, err = v.countPages(crawl, tallies); err != nil {
		return err
	}
	p.Still = crawl != nil
	return v.render(status, "segments", p)
}
