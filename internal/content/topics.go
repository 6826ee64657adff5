package content

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// The longest titles in a passage's headings, in bytes.
const (
	maxHeading = 300
	maxTerm    = 120
)

// termLevel is that of a term, which any heading ends.
const termLevel = 7

// topic is a heading, or a term with an anchor, and what stands under it. The top of the page is a nil one.
type topic struct {
	parent *topic
	title  string
	level  uint8
	// count is how many titles its path has.
	count int
	// depth is how many elements a term shares with its definition, which ends at a block that shares fewer.
	depth uint16
}

// path returns the titles from the outermost to its own.
func (t *topic) path() []string {
	if t == nil {
		return []string{}
	}
	titles := make([]string, t.count)
	for ; t != nil; t = t.parent {
		titles[t.count-1] = t.title
	}
	return titles
}

func (t *topic) isTerm() bool { return t != nil && t.level == termLevel }

func (t *topic) add(inner topic) *topic {
	inner.parent, inner.count = t, 1
	if t != nil {
		inner.count += t.count
	}
	return &inner
}

// findTopics gives each part its topic and its anchor.
func (o *outline) findTopics() {
	var current *topic
	anchor := ""
	next := 0 // the first block that has not been looked at
	for i := 0; i < len(o.parts); {
		titles := o.titlesAt(i)
		first, last := &titles[0], &titles[len(titles)-1]
		for ; next <= first.block; next++ {
			current = current.after(&o.page.Blocks[next], next == first.block && first.kind == layout.Term)
		}
		next = last.block + 1
		if named := o.nameOf(titles); named != nil {
			current = o.enter(current, named, next)
			first.startsTopic = true
			anchor = cmp.Or(o.page.Blocks[named.block].Anchor, anchor)
		}
		for j := range titles {
			titles[j].topic, titles[j].anchor = current, anchor
		}
		i += len(titles)
	}
}

// titlesAt returns the part with an index, and if it is a term those that share its definition.
func (o *outline) titlesAt(index int) run {
	end := index + 1
	for o.parts[index].kind == layout.Term && end < len(o.parts) && o.parts[end].kind == layout.Term {
		isInner := end > index+1 && o.page.Blocks[o.parts[end].block].Depth != o.page.Blocks[o.parts[end-1].block].Depth
		if isInner {
			break
		}
		end++
	}
	return o.parts[index:end]
}

// after returns the topic that still holds at a block.
func (t *topic) after(block *layout.Block, isTerm bool) *topic {
	for t.isTerm() && (block.Depth < t.depth || isTerm && block.Depth == t.depth) {
		t = t.parent
	}
	return t
}

// nameOf returns the first of some parts that starts a topic, or nil.
func (o *outline) nameOf(parts run) *part {
	for i := range parts {
		part := &parts[i]
		hasAnchor := o.page.Blocks[part.block].Anchor != ""
		if !part.continues && (part.isTitle() && hasAnchor || part.kind == layout.Heading && !o.labelsNote(part.block)) {
			return part
		}
	}
	return nil
}

var noteLabels = []string{
	"note", "tip", "warning", "caution", "important", "hint", "danger", "attention",
	"anmerkung", "hinweis", "tipp", "warnung", "achtung", "astuce", "avertissement", "nota", "aviso", "sugerencia",
}

// labelsNote reports whether the heading with an index only labels a box, after which the topic around that goes on.
func (o *outline) labelsNote(index int) bool {
	blocks := o.page.Blocks
	label := strings.TrimRight(o.page.TextOf(&blocks[index]), ":!")
	return index > 0 && index+1 < len(blocks) && blocks[index+1].Depth > blocks[index].Depth &&
		slices.ContainsFunc(noteLabels, func(known string) bool { return strings.EqualFold(known, label) })
}

// enter returns the topic that a title starts. next is the index of the first block under it.
func (o *outline) enter(outer *topic, title *part, next int) *topic {
	const maxPath = 9
	text := o.plain[title.plain.Start:title.plain.End]
	inner := topic{title: shorten(text, maxHeading), level: o.page.Blocks[title.block].Level}
	if title.kind == layout.Term {
		inner = topic{title: shorten(text, maxTerm), level: termLevel}
		if next < len(o.page.Blocks) {
			inner.depth = o.page.Blocks[next].Depth
		}
	}
	for outer != nil && (outer.level >= inner.level && !inner.isTerm() || outer.count == maxPath) {
		outer = outer.parent
	}
	return outer.add(inner)
}

// shorten returns a title on one line, cut between words if it is over a limit.
func shorten(title string, limit int) string {
	title = strings.TrimFunc(strings.ReplaceAll(title, "\n", " "), isInvisible)
	if len(title) <= limit {
		return title
	}
	title = textutil.Truncate(title, limit)
	if space := strings.LastIndexByte(title, ' '); space > limit/2 {
		title = title[:space]
	}
	return title + "…"
}
