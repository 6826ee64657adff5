package parse

import (
	"bytes"
	"regexp"
	"sort"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/parse/htmltoken"
)

// React sends a part of a page that is not ready as an empty template, with the id B:n if a fallback follows it and P:n
// if none does. The part comes later in a hidden element with the id S:n, and a script swaps it in.
var streamID = regexp.MustCompile(`^([\w-]*)([BPS]):([0-9a-f]+)$`)

// streamedPart is one such part. Its spans are of the page, and are zero for what the page lacks.
type streamedPart struct {
	// placeholder is the template with its fallback, element the hidden element, and content what is in that.
	placeholder, element, content span
	placed                        bool
}

// stream has a page's parts, and those that begin at each offset by their placeholder or their element.
type stream struct {
	page    []byte
	parts   map[string]*streamedPart
	offsets []partOffset
}

type partOffset struct {
	at   int
	part *streamedPart
}

// assemble returns a page as it stands once its streamed parts have been swapped in. Most have none, and are not copied.
func assemble(page []byte) []byte {
	if !hasStreamedPart(page) {
		return page
	}
	s := stream{page: page, parts: map[string]*streamedPart{}}
	s.scan()
	return s.appendSpan(make([]byte, 0, len(page)), span{0, len(page)}, 0)
}

var streamedPartID = regexp.MustCompile(`^[0-9a-f]+["']`)

func hasStreamedPart(page []byte) bool {
	for _, rest, found := bytes.Cut(page, []byte("S:")); found; _, rest, found = bytes.Cut(rest, []byte("S:")) {
		if streamedPartID.Match(rest) {
			return true
		}
	}
	return false
}

// scan finds the parts. React closes every element that it opens, and marks each fallback's end by a comment.
func (s *stream) scan() {
	var open *streamedPart
	var openTag atom.Atom
	var nested int
	var boundaries []*streamedPart // nil for one that was ready
	tokens := htmltoken.New(s.page)
	for at, token := 0, tokens.Next(); token != html.ErrorToken; token = tokens.Next() {
		raw := span{at, at + len(tokens.Raw())}
		at = raw.end
		switch token {
		case html.CommentToken:
			boundaries = markBoundary(boundaries, tokens.Raw(), raw)
		case html.StartTagToken:
			tag := lookup(tokens.Name())
			switch part, kind := s.partOf(tag, tokens.Attributes()); {
			case kind == 'S' && open == nil && part.element == span{}:
				open, openTag, nested = part, tag, 0
				part.element = span{raw.start, len(s.page)}
				part.content = span{raw.end, len(s.page)}
				s.offsets = append(s.offsets, partOffset{raw.start, part})
			case (kind == 'B' || kind == 'P') && part.placeholder == span{} && part.element == span{}:
				part.placeholder = span{raw.start, raw.start}
				s.offsets = append(s.offsets, partOffset{raw.start, part})
				if kind == 'B' && len(boundaries) > 0 {
					boundaries[len(boundaries)-1] = part
				}
			case tag == openTag:
				nested++
			}
		case html.EndTagToken:
			if open == nil || lookup(tokens.Name()) != openTag {
				continue
			}
			nested--
			if nested < 0 {
				open.content.end, open.element.end = raw.start, raw.end
				open = nil
			}
		default:
		}
	}
}

// markBoundary follows the comments that open and close React's Suspense boundaries.
func markBoundary(open []*streamedPart, comment []byte, at span) []*streamedPart {
	switch {
	case bytes.HasPrefix(comment, []byte("<!--$")):
		return append(open, nil)
	case string(comment) != "<!--/$-->" || len(open) == 0:
		return open
	}
	if part := open[len(open)-1]; part != nil {
		part.placeholder.end = at.start
	}
	return open[:len(open)-1]
}

// partOf returns the part that an element stands for or holds, with the letter of its id, or nil and 0.
func (s *stream) partOf(tag atom.Atom, attrs attributes) (*streamedPart, byte) {
	id := attrs.trimmed("id")
	if bytes.IndexByte(id, ':') < 0 {
		return nil, 0
	}
	match := streamID.FindSubmatch(id)
	if match == nil {
		return nil, 0
	}
	kind := match[2][0]
	holdsPart := attrs.has("hidden") || tag == atom.Tbody || tag == atom.Tr // Those two are in a hidden table.
	if kind == 'S' && !holdsPart || kind != 'S' && tag != atom.Template {
		return nil, 0
	}
	key := string(match[1]) + string(match[3])
	if s.parts[key] == nil {
		s.parts[key] = new(streamedPart)
	}
	return s.parts[key], kind
}

// appendSpan copies some of the page, with each part in the place of its placeholder, or else of its element.
func (s *stream) appendSpan(out []byte, within span, depth int) []byte {
	at := within.start
	for i := s.firstOffsetFrom(at); i < len(s.offsets) && s.offsets[i].at < within.end; i = max(i+1, s.firstOffsetFrom(at)) {
		part, replaced := s.offsets[i].part, s.offsets[i].part.placeholder
		switch {
		case part.element == span{}: // It never came, so its fallback stays.
			continue
		case s.offsets[i].at == part.element.start:
			replaced = part.element
		case depth == maxDepth:
			continue
		}
		out = append(out, s.page[at:replaced.start]...)
		at = min(replaced.end, within.end)
		if !part.placed {
			part.placed = true
			out = s.appendSpan(out, part.content, depth+1)
		}
	}
	return append(out, s.page[at:within.end]...)
}

func (s *stream) firstOffsetFrom(at int) int {
	return sort.Search(len(s.offsets), func(i int) bool { return s.offsets[i].at >= at })
}
