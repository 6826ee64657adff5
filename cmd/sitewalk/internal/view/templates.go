package view

import (
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
)

// part is a template, a segment or the whole site.
type part struct {
	name, pattern string
	audit.Health
}

// Breakdown writes the health of a crawl's templates and segments, and then so many of its families.
func (s *Sheet) Breakdown(b *audit.Breakdown, families int) {
	var templates, segments []part
	for _, t := range b.Templates {
		templates = append(templates, part{t.Name, t.Pattern, t.Health})
	}
	for _, named := range b.Segments {
		segments = append(segments, part{named.Name, Patterns(named.Segment), named.Health})
	}
	s.Line("Crawl %d of %s. Errors, warnings and notices count causes; a healthy page has no error or warning.", b.Crawl, b.Site)
	s.healthTable("TEMPLATE", append(templates, part{name: "(whole site)", Health: b.Whole}))
	s.healthTable("SEGMENT", segments)
	if len(templates) == 0 {
		s.worstOf(part{name: "The whole site", Health: b.Whole})
	}
	for _, p := range templates {
		s.worstOf(p)
	}
	for _, p := range segments {
		p.name = "Segment " + p.name
		s.worstOf(p)
	}
	s.families(b.Families, families)
	s.Caveat("Templates are unknown", b.Unknown)
}

func (s *Sheet) healthTable(kind string, parts []part) {
	if len(parts) == 0 {
		return
	}
	s.Row()
	s.Row(kind, "PAGES", "INDEXABLE", "ERRORS", "WARNINGS", "NOTICES", "HEALTHY", "PATTERN")
	for _, p := range parts {
		s.Row(p.name, textutil.Number(p.Pages), textutil.Number(p.Indexable),
			textutil.Number(p.Errors), textutil.Number(p.Warnings), textutil.Number(p.Notices), listing.HealthyShare(p.Health), p.pattern)
	}
}

func (s *Sheet) worstOf(p part) {
	if p.Example == "" && len(p.Worst) == 0 {
		return
	}
	s.paragraph("%s%s", p.name, prefixed(", such as ", s.short(p.Example)))
	for _, cause := range p.Worst {
		s.Line("  %-8s %s (%s) [%s]", cause.Severity, listing.Brief(cause), textutil.Plural(cause.URLs, "URL"), cause.ID)
	}
	if len(p.Worst) == 0 {
		s.Line("  nothing to fix")
	}
}

func (s *Sheet) families(families []storage.Family, shown int) {
	if len(families) == 0 {
		return
	}
	s.paragraph("Utility URLs: %s.", countFamilies(families))
	for _, family := range families[:shown] {
		s.Line("  %s: %s read, %s skipped (%s)",
			family.Pattern, textutil.Number(family.Read), textutil.Number(family.Skipped), listing.FamilyReason(family.Reason))
		s.Line("      --exclude %s", listing.ShellQuote(family.Exclude))
	}
	s.Rest(shown, len(families))
}

// Patterns writes a segment's patterns as they would be typed.
func Patterns(s segment.Segment) string {
	quoted := make([]string, len(s.Patterns))
	for i, pattern := range s.Patterns {
		quoted[i] = listing.ShellQuote(pattern)
	}
	return strings.Join(quoted, " or ")
}

// Segments lists a site's segments.
func Segments(segments []segment.Segment) string {
	if len(segments) == 0 {
		return "There are no segments; \"sitewalk segment add NAME PATTERN\" makes one.\n"
	}
	out := NewSheet("")
	out.Row("SEGMENT", "PATTERNS")
	for _, s := range segments {
		out.Row(s.Name, Patterns(s))
	}
	return out.String()
}

// namedInSummary is how many templates the summary of a crawl names.
const namedInSummary = 4

func templatesLine(templates []storage.Template) string {
	var named []string
	for _, t := range templates[:min(len(templates), namedInSummary)] {
		named = append(named, fmt.Sprintf("%s (%s)", t.Name, textutil.Number(t.Pages)))
	}
	return listing.Some(named, len(templates))
}

func countFamilies(families []storage.Family) string {
	var read, skipped int
	for _, family := range families {
		read += family.Read
		skipped += family.Skipped
	}
	return fmt.Sprintf("%s that are not content, in %s; %s read, %s left alone",
		textutil.Number(read+skipped), textutil.Plural(len(families), "pattern"), textutil.Number(read), textutil.Number(skipped))
}
