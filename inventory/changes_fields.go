package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// noteFields compares the records of the pages that are in both crawls.
func (c *comparison) noteFields() {
	for _, pair := range c.pairs {
		if c.replaced[pair.after] {
			continue
		}
		was, is := pair.before, pair.after
		if !c.keptLittle() {
			c.noteValue(pair, ChangeTitle, "title", was.Title, is.Title)
			c.noteValue(pair, ChangeDescription, "description", was.Description, is.Description)
			c.noteValue(pair, ChangeH1, "H1", was.H1, is.H1)
			c.noteValue(pair, ChangeLanguage, "language", was.Language, is.Language)
		}
		c.noteList(pair, ChangeSchemaTypes, "schema types", was.SchemaTypes, is.SchemaTypes)
		c.noteIndexing(pair)
		c.noteSitemap(pair)
	}
}

// noteValue offers each way in which one edit to a template could have changed a value on many pages.
func (c *comparison) noteValue(pair pagePair, kind ChangeKind, name, before, after string) {
	if before == after {
		return
	}
	subject, changed := c.subject(pair, before, after), "changed "+name+": "
	switch {
	case before == "":
		c.note(kind, tierSignal, subject, fmt.Sprintf("gained the %s %s", name, quoteChanged(after)), "gained the missing "+name)
	case after == "":
		c.note(kind, tierSignal, subject, fmt.Sprintf("lost the %s %s", name, quoteChanged(before)), "lost the "+name)
	default:
		var alike []string
		for context := editContextWords; context >= 0; context-- {
			alike = append(alike, changed+describeEdit(changedInContext(before, after, context)))
		}
		says := changed + describeEdit(before, after)
		if max(len(before), len(after)) > changeQuoteBytes {
			says = alike[0]
		}
		c.note(kind, tierSignal, subject, says, append(alike, changed+describeEdit(changedFrame(before, after)), "changed "+name+" to "+quoteChanged(after))...)
	}
}

func (c *comparison) noteList(pair pagePair, kind ChangeKind, name string, before, after []string) {
	if slices.Equal(before, after) {
		return
	}
	only := func(list, other []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(other, item) }), ", ")
	}
	subject := c.subject(pair, strings.Join(before, ", "), strings.Join(after, ", "))
	c.note(kind, tierSignal, subject, "changed "+name+": "+describeEdit(only(before, after), only(after, before)))
}

// noteIndexing tells of a change in indexability together with its cause, and of the causes where they
// made no such change.
func (c *comparison) noteIndexing(pair pagePair) {
	was, is := pair.before, pair.after
	turnsOn := func(reasons ...storage.Reason) bool {
		return was.Indexable != is.Indexable && slices.Contains(reasons, cmp.Or(was.NotIndexable, is.NotIndexable))
	}
	if !turnsOn(storage.ReasonCanonicalized) {
		c.noteCanonical(pair)
	}
	switch byRobots := turnsOn(storage.ReasonNoindex, storage.ReasonExpired); {
	case c.otherVisitor && !slices.Equal(was.Robots, is.Robots):
		c.noteUnknown(ChangeRobots, c.subject(pair, strings.Join(was.Robots, ", "), strings.Join(is.Robots, ", ")), "changed robots directives", doubtOtherVisitor)
		if byRobots {
			return
		}
	case !byRobots:
		c.noteList(pair, ChangeRobots, "robots directives", was.Robots, is.Robots)
	}
	if was.Indexable == is.Indexable {
		return
	}
	subject := c.subject(pair, c.indexability(was), c.indexability(is))
	if is.Indexable {
		c.note(ChangeIndexability, tierStructure, subject, "became indexable: no longer "+subject.Before, "became indexable: no longer "+string(was.NotIndexable))
	} else {
		c.note(ChangeIndexability, tierHarm, subject, "stopped being indexable: "+subject.After, "stopped being indexable: "+string(is.NotIndexable))
	}
}

func (c *comparison) indexability(page *model.Row) string {
	switch {
	case page.Indexable:
		return "indexable"
	case page.NotIndexable == storage.ReasonCanonicalized:
		return "canonicalized to " + c.short(page.Canonical)
	}
	return strings.Join(page.Robots, ", ")
}

func (c *comparison) noteCanonical(pair pagePair) {
	was, is := pair.before, pair.after
	if page := c.before.partner[c.before.Row(was.Canonical)]; page != nil && page.URL == is.Canonical {
		return // It names the same page, wherever that is now.
	}
	c.noteValue(pair, ChangeCanonical, "canonical", was.Canonical, is.Canonical)
}
