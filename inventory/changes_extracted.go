package inventory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
	"github.com/sitewalk-go/sitewalk/storage"
)

// noteExtracted compares a site's kept fields in the pages whose HTML differs. If it cannot, it returns a caveat.
func (c *comparison) noteExtracted(ctx context.Context, before, after *snapshot.Snapshot, fields []extract.Field) ([]string, error) {
	edited := model.Filter(c.Paired, func(was *model.Row) bool {
		is := c.Before.Partner[was]
		return was.ContentHash != is.ContentHash && !is.IsReadFile() && !c.replaced[is] && c.StandInReason(was, is) == ""
	})
	if len(fields) == 0 || len(edited) == 0 {
		return nil, nil
	}
	partners := lists.Map(edited, func(was *model.Row) *model.Row { return c.Before.Partner[was] })
	old, err := extractFrom(ctx, before, edited, fields)
	var updated map[string][]extract.Value
	if err == nil {
		updated, err = extractFrom(ctx, after, partners, fields)
	}
	if errors.Is(err, storage.ErrNotFound) || errors.Is(err, sitewalk.ErrInvalid) {
		names := lists.Map(fields, func(field extract.Field) string { return field.Name })
		return []string{"The site's fields (" + textutil.List(names) + ") are not compared: " + err.Error() + "."}, nil
	}
	for i, is := range partners {
		for j, value := range updated[is.URL] {
			if was := old[edited[i].URL]; was != nil {
				c.noteExtractedValue(is, was[j], value)
			}
		}
	}
	return nil, err
}

// extractFrom returns the values of some of a crawl's pages, by URL.
func extractFrom(ctx context.Context, s *snapshot.Snapshot, rows []*model.Row, fields []extract.Field) (map[string][]extract.Value, error) {
	query := extract.Query{Fields: fields, URLs: lists.Map(rows, func(page *model.Row) string { return page.URL })}
	table, err := extract.Pages(ctx, s.Store, s.Crawl, query)
	if err != nil {
		return nil, err
	}
	values := map[string][]extract.Value{}
	for row, err := range table.Rows {
		if err != nil {
			return nil, err
		}
		values[row.URL] = row.Values
	}
	return values, nil
}

func (c *comparison) noteExtractedValue(is *model.Row, before, after extract.Value) {
	name := after.Field
	if reason := cmp.Or(after.Unknown, before.Unknown); reason != "" {
		c.noteUnknown(ChangeField, c.subject(is, "", ""), "changed "+name, reason).field = name
		return
	}
	if slices.Equal(before.Matches, after.Matches) {
		return
	}
	old, updated := strings.Join(before.Matches, ", "), strings.Join(after.Matches, ", ")
	subject := c.subject(is, textdiff.Clip(old, 2*textdiff.ExcerptBytes), textdiff.Clip(updated, 2*textdiff.ExcerptBytes))
	var note *changeNote
	switch {
	case len(before.Matches) == 0:
		note = c.note(ChangeField, tierSignal, subject, "gained "+name+" "+textdiff.Quote(updated), "gained "+name)
	case len(after.Matches) == 0:
		note = c.note(ChangeField, tierSignal, subject, "lost "+name+" "+textdiff.Quote(old), "lost "+name)
	default:
		note = c.note(ChangeField, tierSignal, subject, "changed "+name+": "+describeValues(old, updated))
		note.outline = "changed " + name
	}
	note.field = name
}

func describeValues(old, updated string) string {
	if max(len(old), len(updated)) > textdiff.QuoteBytes {
		return textdiff.Describe(textdiff.InContext(old, updated, textdiff.ContextWords))
	}
	return textdiff.Quote(old) + " became " + textdiff.Quote(updated)
}
