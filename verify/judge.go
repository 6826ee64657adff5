package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/schema"
	"github.com/sitewalk-go/sitewalk/storage"
)

// shellWords is the fewest words of a page that is more than a frame for a script to fill.
const shellWords = 30

// expectation is one of those that need the page's content.
type expectation struct {
	kind     ExpectationKind
	expected string
	judge    func(*content) Result
}

// content is a page made ready for judging.
type content struct {
	*sitewalk.PageContent
	text     phrase.Text
	quotable excerpt.Page
	graph    *schema.Graph
}

func (e Expectations) content() (all []expectation) {
	add := func(kind ExpectationKind, expected string, judge func(*content, string) Result) {
		all = append(all, expectation{kind, expected, func(c *content) Result { return judge(c, expected) }})
	}
	for _, text := range e.Text {
		add(ExpectText, text, (*content).has)
	}
	for _, text := range e.NoText {
		add(ExpectNoText, text, (*content).lacks)
	}
	if e.Title != "" {
		add(ExpectTitle, e.Title, func(c *content, title string) Result {
			return compare("title", phrase.Plain(c.Page.Title), phrase.Plain(title))
		})
	}
	if e.Description != "" {
		add(ExpectDescription, e.Description, func(c *content, text string) Result {
			return compare("description", phrase.Plain(c.Page.Description), phrase.Plain(text))
		})
	}
	if e.Canonical != "" {
		add(ExpectCanonical, e.Canonical, func(c *content, ref string) Result {
			url, _ := sitewalk.ResolveURL(c.Page.URL, ref) // It has been validated.
			return compare("canonical", c.Page.Canonical, url)
		})
	}
	for _, item := range e.StructuredData {
		add(ExpectStructuredData, item.String(), func(c *content, _ string) Result { return c.states(item) })
	}
	return all
}

func (e Expectations) judgeContent(page *sitewalk.PageContent) (results []Result) {
	c := &content{page, phrase.NewText(page.Text), excerpt.New(page.Text, page.Links, &page.Details), schema.Read(page.Details.StructuredData)}
	for _, one := range e.content() {
		result := one.judge(c)
		result.Kind, result.Expected, result.Context = one.kind, one.expected, excerpt.Cut(result.Context)
		results = append(results, result)
	}
	return results
}

// unjudged stands for judgeContent where there is no page. An error page that lacks a text proves nothing.
func (e Expectations) unjudged(why string) (results []Result) {
	for _, one := range e.content() {
		results = append(results, Result{Kind: one.kind, Expected: one.expected, Verdict: Unknown, Why: "there was no page to read: " + why})
	}
	return results
}

func failed(why, context string) Result { return Result{Verdict: Failed, Why: why, Context: context} }

func compare(what, found, expected string) Result {
	switch found {
	case expected:
		return Result{Verdict: Passed}
	case "":
		return failed("the page has no "+what, "")
	}
	return failed("the page has another "+what, found)
}

func (c *content) isShell() bool { return c.Details.EmptyMount != "" && c.Page.WordCount < shellWords }

func (c *content) has(text string) Result {
	if _, found := c.text.Find(text); found {
		return Result{Verdict: Passed}
	}
	if c.isShell() {
		return failed("the page has almost no text until JavaScript runs", "")
	}
	if start, found := c.text.FindStart(text); found {
		return failed("the page has only the start of it", c.quotable.Around(start))
	}
	return failed("the page does not have it", "")
}

func (c *content) lacks(text string) Result {
	switch at, found := c.text.Find(text); {
	case found && c.quotable.Withholds(at):
		return failed("the page has it, in a link or a heading", c.quotable.Around(at))
	case found:
		return failed("the page has it", c.quotable.Around(at))
	case c.isShell():
		return Result{Verdict: Unknown, Why: "the page has almost no text until JavaScript runs"}
	}
	return Result{Verdict: Passed}
}

func (c *content) states(item StructuredItem) Result {
	nodes := c.graph.OfType(withoutVocabulary(item.Type))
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
	case item.Value == "" || slices.ContainsFunc(values, func(value string) bool { return sameValue(value, item.Value) }):
		return Result{Verdict: Passed}
	case len(values) == 0:
		return failed("the property holds an item, so the path has to go on to one of its properties", "")
	}
	return failed("the property has another value", strings.Join(slices.Compact(values[:min(len(values), excerpt.MaxCharacters)]), ", "))
}

// step returns the values that items have for a property. Items can refer to each other, so each comes once.
func step(from []*schema.Node, property string) (nodes []*schema.Node, texts []string) {
	seen := map[*schema.Node]bool{}
	for _, n := range from {
		texts = append(texts, n.Texts(property)...)
		for _, next := range n.Nodes(property) {
			if !seen[next] {
				seen[next], nodes = true, append(nodes, next)
			}
		}
	}
	return nodes, texts
}

func sameValue(found, expected string) bool {
	a, aErr := strconv.ParseFloat(found, 64)
	b, bErr := strconv.ParseFloat(expected, 64)
	// Only a fraction can be written in two ways: in a code such as a postcode, every digit counts.
	return aErr == nil && bErr == nil && strings.Contains(found+expected, ".") && a == b ||
		phrase.Plain(withoutVocabulary(found)) == phrase.Plain(withoutVocabulary(expected))
}

func (e Expectations) judgeStatus(first, last storage.Page) []Result {
	if e.Status == 0 {
		return nil
	}
	if e.Status/100 == 3 {
		last = first
	}
	result := Result{Kind: ExpectStatus, Expected: strconv.Itoa(e.Status), Verdict: Passed}
	switch {
	case last.Status == e.Status && last.Reason != storage.ReasonChallenge:
	case last.Status == 0 || last.Outcome == storage.OutcomeRefused: // A firewall's status is not the page's.
		result.Verdict, result.Why = Unknown, whyNoPage(last)
	case last.Outcome == storage.OutcomeRedirect:
		result.Verdict, result.Why = Failed, fmt.Sprintf("it answers %d, and leads to %s", last.Status, last.FinalURL)
	default:
		result.Verdict, result.Why = Failed, fmt.Sprint("it answers ", last.Status)
	}
	return []Result{result}
}

func (e Expectations) judgeChange(page storage.Page, before baseline) []Result {
	if !e.Changed && e.ChangedFrom == "" {
		return nil
	}
	result := Result{Kind: ExpectChanged, Expected: e.ChangedFrom, Verdict: Passed}
	switch {
	case page.ContentHash == "":
		result.Verdict, result.Why = Unknown, "there was no page to read: "+whyNoPage(page)
	case before.hash == "":
		result.Verdict, result.Why = Unknown, "no earlier check, nor the latest crawl, has the page to compare with"
	case strings.EqualFold(before.hash, page.ContentHash):
		result.Verdict, result.Why = Failed, "the content hash is the same as "+before.source
	}
	return []Result{result}
}
