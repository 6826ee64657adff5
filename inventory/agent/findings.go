package agent

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/lookup/checked"
	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

var severities = []audit.Severity{audit.Error, audit.Warning, audit.Notice}

// FindingsInput is the arguments of get_findings.
type FindingsInput struct {
	ID string `json:"id,omitempty" jsonschema:"Of a cause, a finding or a rule, such as link.broken."`

	URL string `json:"url,omitempty" jsonschema:"URL or path that findings are at or about."`

	Severity audit.Severity `json:"severity,omitempty" jsonschema:"Default: all."`
	Filter
	Selection
	Window
}

// FindingsResult has a page of Causes or, for an ID or a URL, of Findings.
type FindingsResult struct {
	Provenance
	// Remarks say what is new, waived, or could not be judged.
	Remarks []string `json:"remarks,omitempty"`
	// Rules has the worst 25 rules that have causes. Only with causes, at offset 0.
	Rules []RuleCount `json:"rules,omitempty"`
	// Rule is the rule that id belongs to.
	Rule *Rule `json:"rule,omitempty"`
	Paging
	// Causes are each one thing to edit, the worst first.
	Causes   []Cause         `json:"causes,omitzero"`
	Findings []audit.Finding `json:"findings,omitzero"`
}

// RuleCount is how much one rule found at one severity.
type RuleCount struct {
	Rule     string         `json:"rule"`
	Severity audit.Severity `json:"severity"`
	Causes   int            `json:"causes"`
	URLs     int            `json:"urls"`
}

// Rule is an [audit.RuleResult], less the URLs that it could not judge.
type Rule struct {
	ID     string           `json:"id"`
	Title  string           `json:"title"`
	Status audit.RuleStatus `json:"status"`
	Why    string           `json:"why"`
	Fix    string           `json:"fix"`
	// Unknown says why it could not judge everything.
	Unknown []string `json:"unknown,omitempty"`
}

// Cause is one thing to edit.
type Cause struct {
	audit.Cause
	// Example is the URL of the finding that matters most.
	Example string `json:"example"`
	Fix     string `json:"fix"`
}

// GetFindings lists what a crawl's audit found. A crawl that has no audit gets one, with the default options.
func (t *Tools) GetFindings(ctx context.Context, in FindingsInput) (*FindingsResult, error) {
	if err := checkChoice("severity", severities, in.Severity); err != nil {
		return nil, err
	}
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*FindingsResult, error) {
		url, err := t.findingsURL(ctx, crawl, in.URL)
		if err != nil {
			return nil, err
		}
		whole, err := audit.LoadOrRun(ctx, t.store, crawl)
		if err != nil {
			return nil, err
		}
		result, err := whole.Filter(ctx, t.store, crawl, in.names())
		if err != nil {
			return nil, err
		}
		out := &FindingsResult{Provenance: provenanceOf(crawl)}
		if in.ID == "" && url == "" {
			return out.listCauses(result, in), nil
		}
		causes := slices.Concat(result.Causes, result.Waived)
		if in.ID != "" {
			var rule audit.RuleResult
			rule, causes = listing.Select(result, in.ID)
			if rule.ID == "" { // Its findings may all be outside the filter.
				rule, _ = listing.Select(whole, in.ID)
			}
			if rule.ID == "" && len(causes) == 0 {
				return nil, missingf("The audit of crawl %d has no rule, cause or finding %s. Leave id out to list its causes.",
					crawl.ID, quote(in.ID))
			}
			unknown := convert(rule.Unknown, func(unknown audit.Unknown) string { return unknown.Reason })
			out.Rule = &Rule{rule.ID, rule.Title, rule.Status, rule.Why, rule.Fix, unknown}
		}
		return fill(out, &out.Findings, findingsOf(causes, url, in.Severity), in.Window, fewItems), nil
	})
}

// findingsURL refuses a URL that the crawl did not meet, which would seem to be free of faults.
func (t *Tools) findingsURL(ctx context.Context, crawl *archive.Crawl, typed string) (string, error) {
	url, err := filterURL(crawl, typed)
	if url == "" || isSiteFile(crawl, url) {
		return url, err
	}
	found, lost := locate.Record(ctx, t.store, crawl, typed)
	if lost == nil {
		return cmp.Or(found.RedirectedFrom, found.URL), nil
	}
	verdicts, err := checked.ByURL(ctx, crawl) // An asset or an outside URL has no record.
	if err != nil || verdicts[url] == "" {
		return "", cmp.Or(err, lost)
	}
	return url, nil
}

// isSiteFile reports whether a URL is a robots.txt or a sitemap, which has findings but no record.
func isSiteFile(crawl *archive.Crawl, url string) bool {
	return slices.ContainsFunc(crawl.Robots, func(file storage.RobotsFile) bool { return file.URL == url }) ||
		slices.ContainsFunc(crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.URL == url })
}

func (out *FindingsResult) listCauses(result *audit.Result, in FindingsInput) *FindingsResult {
	if in.Offset == 0 {
		out.Remarks = listing.Remarks(result)
		groups := keep(result.Groups(), func(group audit.Group) bool { return in.Severity == "" || group.Severity == in.Severity })
		out.Rules = convert(groups, func(group audit.Group) RuleCount {
			return RuleCount{group.Rule.ID, group.Severity, len(group.Causes), group.URLs}
		})
	}
	causes := keep(result.Causes, func(cause audit.Cause) bool { return in.Severity == "" || cause.Severity == in.Severity })
	return fill(out, &out.Causes, convert(causes, func(cause audit.Cause) Cause {
		return Cause{cause, listing.First(cause).URL, result.Rule(cause.Rule).Fix}
	}), in.Window, fewItems)
}

func findingsOf(causes []audit.Cause, url string, severity audit.Severity) (findings []audit.Finding) {
	for _, cause := range causes {
		for finding := range cause.Findings() {
			if (url == "" || finding.URL == url || finding.Target == url) && (severity == "" || finding.Severity == severity) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}
