package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
	"github.com/sitewalk-go/sitewalk/storage"
)

// noteFields compares a page's records. Of a stand-in it says only that it cannot be compared.
func (c *comparison) noteFields(was, is *model.Row) {
	if c.replaced[is] {
		return
	}
	if reason := c.StandInReason(was, is); reason != "" {
		if was.ContentHash != is.ContentHash {
			c.noteUnknown(ChangeText, c.subject(is, was.Title, is.Title), "changed", reason)
		}
		return
	}
	if !c.Minimal {
		c.noteValue(is, ChangeTitle, "title", was.Title, is.Title)
		c.noteValue(is, ChangeDescription, "description", was.Description, is.Description)
		c.noteValue(is, ChangeH1, "H1", was.H1, is.H1)
		c.noteValue(is, ChangeLanguage, "language", was.Language, is.Language)
	}
	c.noteList(is, ChangeSchemaTypes, "schema types", was.SchemaTypes, is.SchemaTypes)
	c.noteIndexing(was, is)
	c.noteSitemap(was, is)
}

// noteValue offers each way in which one edit to a template could have changed a value on many pages.
func (c *comparison) noteValue(is *model.Row, kind ChangeKind, name, before, after string) {
	if before == after {
		return
	}
	subject, changed := c.subject(is, before, after), "changed "+name+": "
	switch {
	case before == "":
		c.note(kind, tierSignal, subject, "gained the "+name+" "+textdiff.Quote(after), "gained the missing "+name)
	case after == "":
		c.note(kind, tierSignal, subject, "lost the "+name+" "+textdiff.Quote(before), "lost the "+name)
	default:
		var variants []string
		for context := textdiff.ContextWords; context >= 0; context-- {
			variants = append(variants, changed+textdiff.Describe(textdiff.InContext(before, after, context)))
		}
		says := changed + textdiff.Describe(before, after)
		if max(len(before), len(after)) > textdiff.QuoteBytes {
			says = variants[0]
		}
		variants = append(variants, changed+textdiff.Describe(textdiff.Frame(before, after)), "changed "+name+" to "+textdiff.Quote(after))
		c.note(kind, tierSignal, subject, says, variants...)
	}
}

func (c *comparison) noteList(is *model.Row, kind ChangeKind, name string, before, after []string) {
	if slices.Equal(before, after) {
		return
	}
	only := func(list, other []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(other, item) }), ", ")
	}
	subject := c.subject(is, strings.Join(before, ", "), strings.Join(after, ", "))
	c.note(kind, tierSignal, subject, "changed "+name+": "+textdiff.Describe(only(before, after), only(after, before)))
}

// noteIndexing reports a change in indexability together with its cause, and of the causes where they
// made no such change.
func (c *comparison) noteIndexing(was, is *model.Row) {
	causedBy := func(reasons ...storage.Reason) bool {
		return was.Indexable != is.Indexable && slices.Contains(reasons, cmp.Or(was.NotIndexable, is.NotIndexable))
	}
	if !causedBy(storage.ReasonCanonicalized) {
		c.noteCanonical(was, is)
	}
	switch byRobots := causedBy(storage.ReasonNoindex, storage.ReasonExpired); {
	case c.OtherVisitor && !slices.Equal(was.Robots, is.Robots):
		subject := c.subject(is, strings.Join(was.Robots, ", "), strings.Join(is.Robots, ", "))
		c.noteUnknown(ChangeRobots, subject, "changed robots directives", changes.OtherVisitorReason)
		if byRobots {
			return
		}
	case !byRobots:
		c.noteList(is, ChangeRobots, "robots directives", was.Robots, is.Robots)
	}
	if was.Indexable == is.Indexable {
		return
	}
	subject := c.subject(is, c.indexability(was), c.indexability(is))
	if is.Indexable {
		const says = "became indexable: no longer "
		c.note(ChangeIndexability, tierStructure, subject, says+subject.Before, says+string(was.NotIndexable))
	} else {
		const says = "stopped being indexable: "
		c.note(ChangeIndexability, tierHarm, subject, says+subject.After, says+string(is.NotIndexable))
	}
}

func (c *comparison) indexability(page *model.Row) string {
	switch {
	case page.Indexable:
		return "indexable"
	case page.NotIndexable == storage.ReasonCanonicalized:
		return "canonicalized to " + c.Short(page.Canonical)
	}
	return strings.Join(page.Robots, ", ")
}

func (c *comparison) noteCanonical(was, is *model.Row) {
	if page := c.Before.Partner[c.Before.Row(was.Canonical)]; page != nil && page.URL == is.Canonical {
		return // It names the same page, wherever that is now.
	}
	c.noteValue(is, ChangeCanonical, "canonical", was.Canonical, is.Canonical)
}

// noteSitemap reports a page that joined or left the sitemaps.
func (c *comparison) noteSitemap(was, is *model.Row) {
	if was.Graph.InSitemap == is.Graph.InSitemap || c.After.Unlisted[was.URL] || c.Before.Unlisted[is.URL] {
		return
	}
	subject, says := c.subject(is, "listed", "not listed"), "left the sitemap"
	with, without := c.Before, c.After
	if is.Graph.InSitemap {
		subject = c.subject(is, "not listed", "listed")
		says = "joined the sitemap"
		with, without = without, with
	}
	if reason := without.SitemapUnknown(with); reason != "" {
		c.noteUnknown(ChangeSitemap, subject, says, reason)
	} else {
		c.note(ChangeSitemap, tierSignal, subject, says)
	}
}
