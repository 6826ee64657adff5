package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/patterns"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

type exclusionsPage struct {
	frame
	Exclude, Include input
	Was, Error       string
	// Unsaved is true if the lists are those of the form, and not those of the site.
	Unsaved            bool
	Excluded, Included matchList
	// Left counts the pages that both lists together let through.
	Left tally
}

func newExclusionsPage(s *site) *exclusionsPage {
	home := s.Added.URL
	options := s.Added.Settings.Options
	return &exclusionsPage{
		frame:   s.frame("Exclusions", "settings"),
		Exclude: input{Name: "exclude", Value: patterns.List{Home: home, Stored: options.Exclude}.Text()},
		Include: input{Name: "include", Value: patterns.List{Home: home, Stored: options.Include}.Text()},
		Was:     url.Values{"exclude": {fingerprints(options.Exclude)}, "include": {fingerprints(options.Include)}}.Encode(),
	}
}

func showExclusions(v *visit, s *site) error {
	return newExclusionsPage(s).render(v, s.Added.Settings.Options)
}

func saveExclusions(v *visit, s *site) error {
	p := newExclusionsPage(s)
	options := s.Added.Settings.Options
	if shown := v.shown(); shown != nil {
		p.Was = shown.Encode()
	}
	p.Unsaved = true
	if p.read(v, &options) != nil {
		return v.render(http.StatusUnprocessableEntity, "exclusions", p)
	}
	if v.field("action") == "preview" {
		return p.render(v, options)
	}
	change := func(settings *service.Settings) error { return p.read(v, &settings.Options) }
	return v.adjust(s, "exclusions", change, func(problem string) error {
		p.Error = problem
		return v.render(http.StatusUnprocessableEntity, "exclusions", p)
	})
}

// read makes the form's changes to some options.
func (p *exclusionsPage) read(v *visit, options *sitewalk.Options) error {
	home := p.Site.Added.URL
	options.Exclude = readPatterns(v, &p.Exclude, patterns.List{Home: home, Stored: options.Exclude, Check: p.checkExclusion})
	options.Include = readPatterns(v, &p.Include, patterns.List{Home: home, Stored: options.Include})
	if p.Exclude.Error+p.Include.Error != "" {
		return errRefused
	}
	return nil
}

// readPatterns returns a list with the changes that were made in its field, and notes the field's mistakes.
func readPatterns(v *visit, field *input, list patterns.List) []string {
	if !v.r.PostForm.Has(field.Name) {
		return list.Stored
	}
	*field = v.textarea(field.Name)
	sent, faults := list.Read(field.Value)
	field.Error = strings.Join(faults, " ")
	merged := mergeList(list.Stored, sent, v.shown(), field.Name)
	if field.Error == "" && len(merged) > max(patterns.MaxLines, len(list.Stored)) {
		field.Error = fmt.Sprintf("With those that somebody else has added there would be over %d lines. Remove some.", patterns.MaxLines)
	}
	return merged
}

func (p *exclusionsPage) checkExclusion(pattern string) error {
	if matches(pattern)(p.Site.Added.URL) {
		return errors.New("it matches the start page, and so perhaps the whole site; name a part of it, such as /tag/")
	}
	return nil
}

// render shows the page with what the patterns of some options do to the current crawl.
func (p *exclusionsPage) render(v *visit, options sitewalk.Options) error {
	crawl, err := v.current(p.Site)
	if err != nil {
		return err
	}
	home := p.Site.Added.URL
	p.Excluded = p.newMatchList(options.Exclude)
	p.Included = p.newMatchList(options.Include)
	for _, row := range p.Excluded.Rows {
		row.Remark = remarkOnExclusion(row, home, crawl)
	}
	if tallies := slices.Concat(p.Excluded.tallies(), p.Included.tallies()); len(tallies) > 0 {
		scope := urls.NewScope(home, urls.Bounds{Include: options.Include, Exclude: options.Exclude})
		p.Left.test = func(url string) bool { return url == crawl.StartURL || !scope.Excludes(url) }
		if p.Excluded.census, err = v.countPages(crawl, append(tallies, &p.Left)); err != nil {
			return err
		}
		p.Included.census = p.Excluded.census
		p.Still = crawl != nil
	}
	return v.render(http.StatusOK, "exclusions", p)
}

func (p *exclusionsPage) newMatchList(list []string) matchList {
	l := matchList{Key: p.Site.Key}
	for _, pattern := range list {
		l.Rows = append(l.Rows, &patternRow{Line: patterns.Describe(p.Site.Added.URL, pattern), tally: tally{test: matches(pattern)}})
	}
	return l
}

func remarkOnExclusion(row *patternRow, home string, crawl *archive.Crawl) string {
	switch {
	case row.test(home):
		return "It matches the start page, which is read all the same."
	case crawl != nil && slices.Contains(optionsOf(&crawl.Crawl).Exclude, row.Pattern):
		return fmt.Sprintf("Crawl %d already left these out.", crawl.ID)
	}
	return ""
}

// SkipsStart reports whether there are inclusions and none has the start page, whose links must then lead straight to one.
func (p *exclusionsPage) SkipsStart() bool {
	rows := p.Included.Rows
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(row *patternRow) bool { return row.test(p.Site.Added.URL) })
}
