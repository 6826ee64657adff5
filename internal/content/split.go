package content

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The lengths of passages, in characters of plain text.
const (
	// crumb is too short to stand alone, unless under a heading.
	crumb = 80
	// A run over longPassage is cut, if that leaves shortPassage on both sides.
	shortPassage = 600
	longPassage  = storage.MaxPassageLength
)

// split returns the parts of each passage.
func (o *outline) split() (passages []run) {
	for _, section := range o.sections() {
		passages = o.divide(passages, section, 0)
	}
	return passages
}

// sections splits the parts where their topic changes, except where that would leave a title alone or a crumb.
func (o *outline) sections() []run {
	sections := make([]run, 0, len(o.parts)/4)
	start := 0
	for i := range o.parts {
		if i+1 == len(o.parts) || o.parts[i+1].topic != o.parts[i].topic {
			sections = append(sections, o.parts[start:i+1])
			start = i + 1
		}
	}
	sections = joinWhere(sections, func(before, after run) bool { return before.isCrumb() && after.isCrumb() })
	sections = joinWhere(sections, func(before, _ run) bool { return before.length() == 0 || before.isBare() })
	return joinWhere(sections, func(_, after run) bool { return after.isCrumb() || after.isBare() })
}

// joinWhere joins each two neighbours for which a test holds, as they were before any was joined.
func joinWhere(runs []run, test func(before, after run) bool) []run {
	joined := runs[:0]
	var before run
	for i, after := range runs {
		if i > 0 && test(before, after) {
			last := &joined[len(joined)-1]
			*last = (*last)[:len(*last)+len(after)]
		} else {
			joined = append(joined, after)
		}
		before = after
	}
	return joined
}

func (r run) isCrumb() bool {
	return r.length() < crumb && !slices.ContainsFunc(r, func(p part) bool { return p.kind == layout.Heading })
}

// isBare reports whether it has only headings.
func (r run) isBare() bool {
	return !slices.ContainsFunc(r, func(p part) bool { return p.kind != layout.Heading })
}

// divide appends the passages of a run. It cuts at the best seam and then looks at each side, so a cut depends on the words
// beside it and not on how much comes before.
func (o *outline) divide(passages []run, parts run, depth int) []run {
	const maxDepth = 32
	margin := shortPassage
	if depth > maxDepth { // Equal seams would take a pass for each passage.
		margin = max(margin, parts.length()/4)
	}
	at, strength := 0, inTitle
	if parts.length() > longPassage {
		at, strength = o.bestSeam(parts, margin)
	}
	if parts.length() > storage.MaxPassageLength && at == 0 {
		at, _ = o.bestSeam(parts, 1)
	} else if at == 0 || strength == inTitle && parts.length() <= storage.MaxPassageLength {
		return append(passages, parts)
	}
	return o.divide(o.divide(passages, parts[:at], depth+1), parts[at:], depth+1)
}

// seam is how good a place the start of a part is for a passage to start.
type seam uint8

const (
	inTitle seam = iota // between a title and what it names
	inBlock
	afterLeadIn // before code, a table or what follows a colon
	inItem      // or in any other group
	betweenItems
	betweenBlocks
	beforeTitle
)

// bestSeam returns the index of the best part to start a passage that leaves a margin on both sides, or 0.
func (o *outline) bestSeam(parts run, margin int) (at int, best seam) {
	var bestHash uint64
	for i := 1; i < len(parts); i++ {
		if parts[:i].length() < margin || parts[i:].length() < margin {
			continue
		}
		strength := o.seamBetween(&parts[i-1], &parts[i])
		if strength < best {
			continue
		}
		if hash := xxhash.Sum64String(o.opening(&parts[i])); at == 0 || strength > best || hash > bestHash {
			at, best, bestHash = i, strength, hash
		}
	}
	return at, best
}

func (o *outline) seamBetween(before, after *part) seam {
	groupBefore, groupAfter := o.page.Blocks[before.block].Group, o.page.Blocks[after.block].Group
	switch {
	case after.continues:
		return inBlock
	case before.isTitle() || before.row != 0 && before.row == o.tree[o.tree[before.row].Parent].header:
		return inTitle
	case after.startsTopic || after.kind == layout.Term:
		return beforeTitle
	case after.kind == layout.Code || after.row != 0 && before.row == 0 || strings.HasSuffix(o.plain[:before.plain.End], ":"):
		return afterLeadIn
	case groupBefore != 0 && groupBefore == groupAfter:
		return inItem
	case groupBefore != 0 && groupAfter != 0:
		return betweenItems
	}
	return betweenBlocks
}

// opening returns the first words of a part, which an edit further on in it leaves alone.
func (o *outline) opening(p *part) string {
	const length = 48
	return o.plain[p.plain.Start:min(p.plain.End, p.plain.Start+length)]
}
