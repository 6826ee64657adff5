package verify

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify/internal/phrase"
)

// expectation is one that needs the page's content.
type expectation struct {
	kind     ExpectationKind
	expected string
	judge    func(c *content, expected string) CheckResult
}

type content struct {
	*sitewalk.PageContent
	text phrase.Text
	// others are the text by each of otherReadings, made when they are first needed.
	others   []phrase.Text
	quotable excerpt.Page
	graph    *schema.Graph
}

func (e Expectations) content() (all []expectation) {
	add := func(kind ExpectationKind, expected string, judge func(*content, string) CheckResult) {
		all = append(all, expectation{kind, expected, judge})
	}
	for _, text := range e.Text {
		add(ExpectText, text, (*content).has)
	}
	for _, text := range e.NoText {
		add(ExpectNoText, text, (*content).lacks)
	}
	if e.Title != "" {
		add(ExpectTitle, e.Title, func(c *content, title string) CheckResult {
			return compare("title", phrase.Plain(c.Page.Title), phrase.Plain(title))
		})
	}
	if e.Description != "" {
		add(ExpectDescription, e.Description, func(c *content, text string) CheckResult {
			return compare("description", phrase.Plain(c.Page.Description), phrase.Plain(text))
		})
	}
	if e.Canonical != "" {
		add(ExpectCanonical, e.Canonical, func(c *content, ref string) CheckResult {
			url, _ := sitewalk.ResolveURL(c.Page.URL, ref) // It has been validated.
			return compare("canonical", c.Page.Canonical, url)
		})
	}
	for _, item := range e.StructuredData {
		add(ExpectStructuredData, item.String(), func(c *content, _ string) CheckResult { return c.states(item) })
	}
	return all
}

func (e Expectations) judgeContent(page *sitewalk.PageContent) (results []CheckResult) {
	shown := reading(asShown).read(page)
	c := &content{
		PageContent: page,
		text:        phrase.NewText(shown.Text),
		quotable:    excerpt.New(shown.Text, shown.Links, &shown.Details),
		graph:       schema.Read(page.Details.StructuredData),
	}
	for _, one := range e.content() {
		results = append(results, one.judge(c, one.expected).of(one.kind, one.expected))
	}
	return results
}

const noPage = "there was no page to read: "

// unjudged replaces judgeContent where there is no page. An error page that lacks a text proves nothing.
func (e Expectations) unjudged(why string) (results []CheckResult) {
	for _, one := range e.content() {
		results = append(results, unknown(noPage+why).of(one.kind, one.expected))
	}
	return results
}

func passed() CheckResult { return CheckResult{Verdict: VerdictPassed} }

func unknown(why string) CheckResult { return CheckResult{Verdict: VerdictUnknown, Why: why} }

func failed(why, context string) CheckResult {
	return CheckResult{Verdict: VerdictFailed, Why: why, Context: excerpt.Cut(context)}
}

func (r CheckResult) of(kind ExpectationKind, expected string) CheckResult {
	r.Kind, r.Expected = kind, expected
	return r
}

func compare(what, found, expected string) CheckResult {
	switch found {
	case expected:
		return passed()
	case "":
		return failed("the page has no "+what, "")
	}
	return failed("the page has another "+what, found)
}

// whyUnknown says why a text that was not found may be there for a visitor all the same, or is empty.
func (c *content) whyUnknown(text string) string {
	kind := pagekind.Of(&c.Page, &c.Details, c.Text, len(c.Links), pagekind.ShellWords)
	if kind == pagekind.Ordinary && c.Text == "" {
		kind = pagekind.Empty
	}
	why := map[pagekind.Kind]string{
		pagekind.BinaryFile: "it is a binary file, though declared as HTML", pagekind.Empty: "the page has no text",
		pagekind.RefreshStub: "the page only sends visitors on", pagekind.EmptyShell: "the page has almost no text until JavaScript runs",
		pagekind.SoftNotFound: "the page says that it was not found",
	}[kind]
	if why != "" {
		return why
	}
	if c.others == nil {
		for _, other := range otherReadings {
			c.others = append(c.others, phrase.NewText(other.read(c.PageContent).Text))
		}
	}
	for _, other := range c.others {
		if _, found := other.Find(text); found {
			return "that depends on how a superscript, or two elements with no space between them, are to be read"
		}
	}
	return ""
}

func (c *content) has(text string) CheckResult {
	if _, found := c.text.Find(text); found {
		return passed()
	}
	if why := c.whyUnknown(text); why != "" {
		return unknown(why)
	}
	if start, found := c.text.FindStart(text); found {
		return failed("the page has only the start of it", c.quotable.Around(start))
	}
	return failed("the page does not have it", "")
}

func (c *content) lacks(text string) CheckResult {
	if at, found := c.text.Find(text); found {
		why := "the page has it"
		if c.quotable.Withholds(at) {
			why += ", in a link, a heading or the words of its title"
		}
		return failed(why, c.quotable.Around(at))
	}
	if why := c.whyUnknown(text); why != "" {
		return unknown(why)
	}
	return passed()
}

func (c *content) states(item StructuredItem) CheckResult {
	name := withoutVocabulary(item.Type)
	result := c.statedBy(c.graph.OfType(name), item)
	if result.Verdict == VerdictFailed && c.statedBy(c.graph.PossiblyOfType(name), item).Verdict == VerdictPassed {
		result = unknown("the page has an item that may be of a subtype of it; expect that item's own type")
		result.Context = excerpt.Cut(strings.Join(c.Page.SchemaTypes, ", "))
	}
	return result
}

func (c *content) statedBy(nodes []*schema.Node, item StructuredItem) CheckResult {
	if len(nodes) == 0 {
		why := "the page has no item of that type"
		if slices.ContainsFunc(c.Details.StructuredData, func(block storage.StructuredData) bool { return block.JSON == nil }) {
			why += ", and a block that is not valid JSON"
		}
		return failed(why, strings.Join(c.Page.SchemaTypes, ", "))
	}
	var values []string
	for property := range strings.FieldsFuncSeq(item.Property, func(r rune) bool { return r == '.' }) {
		nodes, values = step(nodes, property)
	}
	switch {
	case len(nodes)+len(values) == 0:
		return failed("no item of that type has the property", "")
	case item.Value == "" || slices.ContainsFunc(values, item.isMetBy):
		return passed()
	case len(values) == 0:
		return failed("the property holds an item, so the path has to go on to one of its properties", "")
	}
	return failed("the property has another value", strings.Join(slices.Compact(values[:min(len(values), excerpt.MaxCharacters)]), ", "))
}

// step returns the values that items have for a property. Items can refer to each other, so each comes once.
func step(from []*schema.Node, property string) (nodes []*schema.Node, texts []string) {
	seen := map[*schema.Node]bool{}
	for _, n := range from {
		texts = append(texts, n.Literals(property)...)
		for _, next := range n.Nodes(property) {
			if !seen[next] {
				seen[next] = true
				nodes = append(nodes, next)
			}
		}
	}
	return nodes, texts
}

// amounts are the properties whose values are compared as numbers. In a version or a code every digit counts.
var amounts = regexp.MustCompile(`(?i)(?:price|value|rating|count|amount|tude)$`)

func (s StructuredItem) isMetBy(found string) bool {
	a, aErr := strconv.ParseFloat(found, 64)
	b, bErr := strconv.ParseFloat(s.Value, 64)
	if aErr == nil && bErr == nil && amounts.MatchString(s.Property) {
		return a == b
	}
	plain := func(value string) string { return phrase.Plain(withoutVocabulary(html.UnescapeString(value))) }
	return plain(found) == plain(s.Value)
}

func judgeStatus(expected int, first, last storage.Page) CheckResult {
	if expected/100 == 3 {
		last = first
	}
	switch {
	case last.Status == expected && last.Reason != storage.ReasonChallenge:
		return passed()
	case last.Status == 0 || last.Outcome == storage.OutcomeRefused, // A firewall's status is not the page's.
		last.Outcome == storage.OutcomeRedirect && expected/100 != 3:
		return unknown(whyNoPage(last))
	}
	return failed(fmt.Sprint("it answers ", last.Status), "")
}
