package view

import (
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Audit is the short list that follows a crawl.
func Audit(crawl *archive.Crawl, outcome service.PipelineResult) string {
	remarks := listing.Remarks(outcome.Audit)
	if len(outcome.Fixes) > 0 {
		remarks = append(remarks, "Fixes: "+listing.FixCounts(outcome.Fixes)+".")
	}
	if outcome.Embedding != nil {
		remarks = append(remarks, textutil.Printable(Embedding(outcome.Embedding)))
	}
	text := listing.Causes(outcome.Audit, crawl.Home, listing.Limits{Groups: 10, Causes: 3, BareNotices: true})
	if remarks != nil {
		text += "\n" + strings.Join(remarks, "\n") + "\n"
	}
	return text
}

// Embedding sums up an embedding pass.
func Embedding(e *inventory.Embedding) string {
	return fmt.Sprintf("Vectors: %s, %s of them newly embedded, in %s of %s.",
		textutil.Plural(e.Pages, "page"), textutil.Number(e.Embedded), textutil.Plural(e.Dimensions, "dimension"), e.Model)
}

// Rules lists rules, one a line.
func Rules(rules []audit.Rule) string {
	out := NewSheet("")
	for _, rule := range rules {
		out.Row(rule.ID, string(rule.Severity), rule.Title)
	}
	return out.String()
}

// ExplainRules says of each rule when it fires, why it matters and what to do.
func ExplainRules(rules []audit.Rule) string {
	var texts []string
	for _, rule := range rules {
		text := fmt.Sprintf("%s (%s): %s\n  When        %s\n  Why         %s\n  Fix         %s\n",
			rule.ID, rule.Severity, rule.Title, rule.When, rule.Why, rule.Fix)
		if rule.Thresholds != nil {
			text += "  Thresholds  " + strings.Join(rule.Thresholds, ", ") + "\n"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}
