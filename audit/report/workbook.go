package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/export"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// WriteWorkbook writes the audit of a crawl as an Excel workbook with three sheets: "summary", on which it opens; "causes", in
// the report's order, each with why it matters and how to fix it; and "findings", which unlike the report has them all.
// The options and errors are those of [Write], but it shows no logo and no links. It writes nothing until the workbook is whole.
func WriteWorkbook(ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, options Options) error {
	return writeWorkbook(ctx, w, &site{store: store, crawl: crawl}, options, export.SummaryFirst)
}

// WriteFindingsWorkbook is [WriteWorkbook] with "findings" as the first and active sheet, for a program that reads just that one.
func WriteFindingsWorkbook(ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, options Options) error {
	return writeWorkbook(ctx, w, &site{store: store, crawl: crawl}, options, export.FindingsFirst)
}

func writeWorkbook(ctx context.Context, w io.Writer, s *site, options Options, order export.SheetOrder) error {
	totals, err := s.readTotals(ctx, options)
	if err != nil {
		return fmt.Errorf("reporting on crawl %d of %s: %w", s.crawl.ID, s.crawl.Site, err)
	}
	book := export.AuditWorkbook{
		Title: "Site audit of " + cmp.Or(options.Name, s.crawl.Site), Result: s.result, Order: order,
		Summary: []export.Section{aboutSection(s), totalsSection(s, totals), coverageSection(s, totals), checkedSection(s)},
	}
	if err := book.Write(w); err != nil {
		return fmt.Errorf("writing the workbook: %w", err)
	}
	return nil
}

// readTotals is [open] for the workbook. It loads the crawl's pages only for a part of the site, as the crawl's record
// counts the whole.
func (s *site) readTotals(ctx context.Context, options Options) (totals look.Totals, err error) {
	if s.brand, err = brandOf(ctx, s.store, s.crawl.Site, options); err != nil {
		return totals, err
	}
	if err := s.readAudit(ctx, options); err != nil {
		return totals, err
	}
	if options.Filter.IsZero() {
		return look.NewTotals(listing.OwnPages(&s.crawl.Crawl), listing.OwnURLs(&s.crawl.Crawl), s.result), nil
	}
	if err := s.read(ctx, options.Filter); err != nil {
		return totals, err
	}
	return newOverview(s).Totals, nil
}

func fact(label string, value any) export.Fact { return export.Fact{Label: label, Value: value} }

func aboutSection(s *site) export.Section {
	about := newOverview(s)
	return export.Section{Heading: "About this audit", Facts: []export.Fact{
		fact("Prepared for", s.brand.Client),
		fact("Site", cmp.Or(s.crawl.Home, s.crawl.StartURL)),
		fact("Limited to", about.Part),
		fact("Crawl", about.Crawl),
		fact("Crawled on", about.CrawledAt),
		fact("Preview", about.Preview),
	}}
}

func totalsSection(s *site, totals look.Totals) export.Section {
	facts := []export.Fact{fact("In short", totals.Headline)}
	for _, total := range totals.Severities {
		facts = append(facts, fact(total.Label, total.Causes))
	}
	facts = append(facts, fact("Findings that they cover", audit.CountFindings(s.result.Causes)))
	if waived := audit.CountFindings(s.result.Waived); waived > 0 {
		facts = append(facts, fact("Waived findings", waived))
	}
	if s.result.Baseline != 0 && s.result.Standing != storage.StandingSuspect {
		facts = append(facts, comparisonFacts(s.result)...)
	}
	return export.Section{Heading: "Things to fix", Facts: facts}
}

func comparisonFacts(result *audit.Result) []export.Fact {
	var certain, possible int
	for _, cause := range result.Causes {
		certain += cause.New
		possible += cause.MaybeNew
	}
	facts := []export.Fact{fact("Compared with", listing.BaselineName(result)), fact("New findings", certain)}
	if possible > 0 {
		facts = append(facts, fact("First seen, but may be older", possible))
	}
	return append(facts, fact("Resolved findings", audit.CountFindings(result.Resolved)))
}

func coverageSection(s *site, totals look.Totals) export.Section {
	covered := newCoverage(s)
	return export.Section{Heading: "How much was crawled", Facts: []export.Fact{
		fact(covered.Verdict, strings.Join(covered.Notes, " ")),
		fact("Pages read", totals.Pages),
		fact("URLs found", totals.URLs),
	}}
}

func checkedSection(s *site) export.Section {
	rules := newRules(s)
	facts := []export.Fact{fact("Rules", rules.Summary)}
	for _, summary := range s.crawl.Checks {
		facts = append(facts, checkFact(summary, s.isPart()))
	}
	facts = append(facts, fact("Not checked", look.Sentence(listing.CheckNames(listing.Unchecked(&s.crawl.Crawl)))))
	for _, gap := range rules.Reasons {
		label := textutil.Plural(len(gap.Rules), "rule") + " unknown"
		if len(gap.URLs) > 0 {
			label += " for some URLs"
		}
		facts = append(facts, fact(label, "Because "+gap.Reason+": "+ruleTitles(gap.Rules)))
	}
	facts = append(facts, fact("Rules switched off", ruleTitles(rules.Off)))
	return export.Section{Heading: "What was checked", Facts: facts}
}

func checkFact(summary storage.CheckSummary, isPart bool) export.Fact {
	counts := listing.CheckCounts(summary)
	if isPart {
		counts += ", on the whole site"
	}
	text := look.Sentence(counts) + " " + look.Sentence(listing.CheckShortfall(summary))
	return fact("Check of "+listing.CheckName(summary.Check), strings.TrimSpace(text))
}

// ruleTitles names the first few rules, as one reason can hold for nearly all.
func ruleTitles(rules []audit.RuleResult) string {
	const most = 8
	var titles []string
	for _, rule := range first(rules, most) {
		titles = append(titles, `"`+rule.Title+`"`)
	}
	return listing.Some(titles, len(rules))
}
