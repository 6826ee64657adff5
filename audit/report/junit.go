package report

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// These bound a file, whatever the site's size.
const (
	casesPerRule = 25
	linesPerCase = 10
	lineBytes    = 400
)

// WriteJUnit writes an audit as JUnit XML, with a suite for each rule and a case for each cause, and returns the gate's verdict.
// It has a failure exactly if the gate is not passed. What is waived, unknown or let through by the gate is skipped,
// and a rule that found nothing is a case that passed. A case keeps its name from crawl to crawl.
func WriteJUnit(
	ctx context.Context, w io.Writer, store storage.Storage, crawl *archive.Crawl, options PipelineOptions,
) (audit.GateVerdict, error) {
	j, err := judge(ctx, store, crawl, options)
	if err != nil {
		return audit.GateVerdict{}, err
	}
	failing := byRule(excerpts(j.result.Causes, linesPerCase, j.fails))
	passing := byRule(excerpts(j.passing(), linesPerCase, anyFinding))
	waived := byRule(excerpts(j.result.Waived, linesPerCase, anyFinding))
	file := junitFile{Name: "sitewalk " + clip(crawl.Site, lineBytes)}
	file.add(j.crawlSuite())
	for _, rule := range j.result.Rules {
		if rule.Status == audit.RuleOff {
			continue
		}
		suite := junitSuite{Name: rule.ID, commands: j.commands}
		suite.addCauses(rule, failing[rule.ID], "", "")
		suite.addCauses(rule, passing[rule.ID], "let through", "The gate fails only on "+j.gateTakes())
		suite.addCauses(rule, waived[rule.ID], "waived", "Waived")
		suite.addStatus(rule)
		file.add(suite)
	}
	content, err := xml.MarshalIndent(file, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, content)
	}
	return j.verdict, err
}

func byRule(all []excerpt) map[string][]excerpt {
	rules := map[string][]excerpt{}
	for _, e := range all {
		rules[e.Rule] = append(rules[e.Rule], e)
	}
	return rules
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	// Time is always 0. Some readers insist on one.
	Time int `xml:"time,attr"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`

	commands commands
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Time    int        `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string         `xml:"message,attr"`
	Type    audit.Severity `xml:"type,attr,omitempty"`
	Text    string         `xml:",chardata"`
}

// newNote repeats the message in the text, as GitLab shows only that.
func newNote(message string, lines ...string) *junitNote {
	lines = slices.Concat([]string{message}, lines)
	for i, line := range lines {
		lines[i] = clip(line, lineBytes)
	}
	return &junitNote{Message: lines[0], Text: strings.Join(lines, "\n")}
}

func (f *junitFile) add(suite junitSuite) {
	f.Tests += suite.Tests
	f.Failures += suite.Failures
	f.Suites = append(f.Suites, suite)
}

func (s *junitSuite) add(c junitCase) {
	c.Class = s.Name
	s.Tests++
	if c.Failure != nil {
		s.Failures++
	}
	if c.Skipped != nil {
		s.Skipped++
	}
	s.Cases = append(s.Cases, c)
}

// crawlSuite keeps a crawl that saw little of its site from passing for a site without faults.
func (j *judged) crawlSuite() junitSuite {
	canJudge, sawAll := junitCase{Name: "The crawl can judge the site"}, junitCase{Name: "The crawl covers the whole site"}
	if j.verdict.Unknown != "" {
		canJudge.Failure = newNote("The crawl could not judge the site: " + j.verdict.Unknown)
		canJudge.Failure.Type = audit.Error
	}
	if missed := j.missed(); missed != "" {
		sawAll.Skipped = newNote("Pages may be missing: " + missed)
	}
	suite := junitSuite{Name: "sitewalk.crawl"}
	suite.add(canJudge)
	suite.add(sawAll)
	return suite
}

// caseName is unique, since readers drop a case that repeats another's name.
func caseName(rule audit.RuleResult, id, kind string) string {
	name := fmt.Sprintf("%s [%s]", clip(rule.Title, lineBytes), id)
	if kind != "" {
		name += " (" + kind + ")"
	}
	return name
}

// addCauses adds failures, or with a reason skipped cases of a kind. The causes past the limit share one case.
func (s *junitSuite) addCauses(rule audit.RuleResult, causes []excerpt, kind, reason string) {
	add := func(id string, severity audit.Severity, message string, lines []string) {
		c := junitCase{Name: caseName(rule, id, kind)}
		if reason != "" {
			c.Skipped = newNote(reason+": "+message, lines...)
		} else {
			c.Failure = newNote(message, append(lines, "", "Why: "+rule.Why, "Fix: "+rule.Fix)...)
			c.Failure.Type = severity
		}
		s.add(c)
	}
	shown := min(len(causes), casesPerRule)
	for _, cause := range causes[:shown] {
		add(cause.ID, cause.Severity, cause.Summary, s.findingLines(cause))
	}
	if rest := causes[shown:]; len(rest) > 0 {
		add(rule.ID+", the rest", rest[0].Severity, textutil.Plural(len(rest), "more cause"), []string{s.seeAll(rule.ID)})
	}
}

func (s *junitSuite) seeAll(id string) string {
	return fmt.Sprintf(`"%s" lists them all.`, s.commands.onPart("findings "+id))
}

func (s *junitSuite) findingLines(cause excerpt) (lines []string) {
	for _, finding := range cause.first {
		line := listing.Finding(finding, cause.Cause, "")
		if finding.New {
			line = "New: " + line
		}
		lines = append(lines, line)
	}
	if more := cause.count - len(cause.first); more > 0 {
		lines = append(lines, "And "+textutil.Number(more)+" more. "+s.seeAll(cause.ID))
	}
	return lines
}

// addStatus adds what a rule could not judge, or the case of a rule that has no other.
func (s *junitSuite) addStatus(rule audit.RuleResult) {
	c := junitCase{Name: caseName(rule, rule.ID, "")}
	switch {
	case len(rule.Unknown) > 0:
		var lines []string
		for _, unknown := range rule.Unknown {
			lines = append(lines, unknown.URLs[:min(len(unknown.URLs), linesPerCase-len(lines))]...)
		}
		c.Name = caseName(rule, rule.ID, "unknown")
		c.Skipped = newNote("Unknown, because "+rule.Unknown[0].Reason, lines...)
	case len(s.Cases) > 0:
		return
	case rule.Status == audit.RuleUnchecked:
		c.Skipped = newNote(fmt.Sprintf("Unknown, because the %s check was not run", rule.Check))
	case rule.Status == audit.RuleFailed:
		c.Skipped = newNote("Its findings are listed with their causes, under other rules", s.seeAll(rule.ID))
	}
	s.add(c)
}
