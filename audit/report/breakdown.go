package report

import (
	"context"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/segment"
)

// The section lists up to so many templates, and so many families.
const maxTemplates, maxFamilies = 100, 50

// breakdown is the health of each template and segment, and the families of utility URLs.
type breakdown struct {
	Templates, Segments         []part
	Families                    []family
	UtilityURLs, UtilityRead    int
	MoreTemplates, MoreFamilies int
	// Command lists them all.
	Command string
}

// part is a template or a segment. The script knows it by its Index.
type part struct {
	audit.Health
	Index         int
	Name, Pattern string
	Archive       bool
	Link          look.Link
	// Share is the healthy pages in words, and Width as a bar.
	Share, Width string
}

type family struct {
	Pattern, Why, Exclude string
	Read, Skipped         int
}

// packedPart is a part for the script's filter.
type packedPart struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// URLs has a bit for each of the data's URLs, the lowest first, which is set if it is in the part.
	URLs []byte `json:"urls"`
	// Flag chooses it in a command, and Command lists its findings.
	Flag    string `json:"flag"`
	Command string `json:"command,omitempty"`

	has func(url string) bool
}

// loadBreakdown leaves the section out of a report that is itself about one part.
func (v *view) loadBreakdown(ctx context.Context, s *site) error {
	if s.isPart() {
		return nil
	}
	found, err := s.result.Breakdown(ctx, s.store, s.crawl)
	if err != nil || len(found.Templates) < 2 && len(found.Segments)+len(found.Families) == 0 {
		return err
	}
	b := &breakdown{
		MoreTemplates: max(len(found.Templates)-maxTemplates, 0), MoreFamilies: max(len(found.Families)-maxFamilies, 0),
		UtilityURLs: s.census.Utility.Total(), Command: s.commands.onCrawl("templates"),
	}
	for _, t := range first(found.Templates, maxTemplates) {
		selection, err := segment.Select(ctx, s.store, s.crawl, segment.Filter{Template: t.Name})
		if err != nil {
			return err
		}
		row := s.addPart(packedPart{Kind: "template", Name: t.Name, has: selection.Has}, t.Pattern, t.Health)
		row.Archive = t.Archive
		b.Templates = append(b.Templates, row)
	}
	for _, named := range found.Segments {
		selection, err := named.Selection()
		if err != nil {
			return err
		}
		packed := packedPart{Kind: "segment", Name: named.Name, has: selection.Has}
		b.Segments = append(b.Segments, s.addPart(packed, strings.Join(named.Patterns, " or "), named.Health))
	}
	for _, f := range found.Families {
		b.UtilityRead += f.Read
		b.Families = append(b.Families, family{f.Pattern, listing.FamilyReason(f.Reason), listing.ShellQuote(f.Exclude), f.Read, f.Skipped})
	}
	b.Families = first(b.Families, maxFamilies)
	v.Breakdown = b
	v.Priorities.HasParts = len(s.parts) > 0
	return nil
}

func (s *site) addPart(packed packedPart, pattern string, health audit.Health) part {
	packed.Flag = "--" + packed.Kind + " " + listing.ShellWord(packed.Name)
	packed.Command = s.commands.onCrawl("findings " + packed.Flag)
	packed.Name = look.Quote(packed.Name)
	s.parts = append(s.parts, packed)
	return part{
		Health: health, Index: len(s.parts) - 1, Name: packed.Name, Pattern: pattern, Link: s.link(health.Example),
		Share: listing.HealthyShare(health), Width: look.Percent(health.Healthy, health.Pages),
	}
}

// packParts says which of the data's URLs are in each part.
func packParts(s *site, d data) []packedPart {
	for i := range s.parts {
		s.parts[i].URLs = make([]byte, (len(d.URLs)+7)/8)
	}
	for index, url := range d.URLs {
		if strings.HasPrefix(url, "/") {
			url = d.Origin + url
		}
		for _, part := range s.parts {
			if part.has(url) {
				part.URLs[index/8] |= 1 << (index % 8)
			}
		}
	}
	return s.parts
}
