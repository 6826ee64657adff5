package sqlite

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Most of a page's JSON is the same from page to page: its keys, and values such as the server's name. So a row has only
// the values that vary, and the pieces of text around them are its shape. A shape is kept as a blob, which rows and crawls
// share and which goes with the last of them. It is a plain JSON array, so that the view of pages can put the text together.

const blobShape storage.BlobKind = "shape"

const (
	// A shorter text than minShaped, or one with more than maxValues that vary, is stored as it is.
	minShaped = 64
	maxValues = 200
	// A value joins the shape once it has been seen minRepeats times, unless it is shorter than minConstant bytes or its key
	// has had more than maxVariants. Every combination of such values is a shape of its own.
	minRepeats  = 4
	minConstant = 8
	maxVariants = 16
	// maxKeys and maxConstant bound what a shaper remembers.
	maxKeys     = 200
	maxConstant = 8 << 10
)

// shaped is some JSON, or a part of it that splits no token.
type shaped struct {
	shape *storage.Blob // nil if text is all of it
	text  string
}

// shaper learns which values of a site repeat. It has, for each key, how often each value was seen; nil once they are too many.
type shaper map[string]map[string]int

// repeats counts a value, and reports whether it belongs in the shape.
func (s shaper) repeats(key, value string) bool {
	if len(value) < minConstant || len(value) > maxConstant {
		return false
	}
	seen, known := s[key]
	if !known && len(s) < maxKeys {
		seen = map[string]int{}
		s[strings.Clone(key)] = seen
	}
	if seen == nil {
		return false
	}
	count := seen[value]
	if count == 0 && len(seen) == maxVariants {
		s[strings.Clone(key)] = nil
	} else if count < minRepeats {
		seen[strings.Clone(value)]++
	}
	return count == minRepeats
}

// split takes the values that vary out of a text. Shapes has those that were made before, by their pieces.
func (s shaper) split(text string, shapes map[string]*storage.Blob) shaped {
	if len(text) < minShaped || !utf8.ValidString(text) {
		return shaped{text: text}
	}
	const hole = "\x00" // JSON has none.
	pieces := make([]byte, 0, 1024)
	values := make([]string, 0, 32)
	var key string
	var copied int
	for start, end := nextToken(text, 0); start < end; start, end = nextToken(text, end) {
		if token := text[start:end]; strings.HasPrefix(text[end:], ":") {
			key = token
		} else if !s.repeats(key, token) {
			pieces = append(append(pieces, text[copied:start]...), hole...)
			values = append(values, token)
			copied = end
		}
	}
	if len(values) > maxValues {
		return shaped{text: text}
	}
	pieces = append(pieces, text[copied:]...)
	shape := shapes[string(pieces)]
	if shape == nil {
		data := []byte(jsonText(strings.Split(string(pieces), hole)))
		shape = &storage.Blob{Kind: blobShape, Hash: codec.Name(append([]byte(blobShape), data...)), Data: data}
		shapes[string(pieces)] = shape
	}
	return shaped{shape, "[" + strings.Join(values, ",") + "]"}
}

// nextToken finds the next string or number in compact JSON. Without one, start is end.
func nextToken(text string, from int) (start, end int) {
	for start = from; start < len(text); start++ {
		switch c := text[start]; {
		case c == '"':
			for end = start + 1; end < len(text) && text[end] != '"'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			return start, min(end+1, len(text))
		case c == '-' || '0' <= c && c <= '9':
			return start, len(text) - len(strings.TrimLeft(text[start:], "+-.0123456789Ee"))
		}
	}
	return start, start
}

// joiner undoes [shaper.split]. It has the pieces of the shapes that it has met.
type joiner map[string][]string

var errDamagedPage = errors.New("a page's record in the database is damaged")

// join appends the JSON that a shape's data and a row's text stand for.
func (j joiner) join(whole []byte, shape []byte, text string) ([]byte, error) {
	if shape == nil {
		return append(whole, text...), nil
	}
	pieces, known := j[string(shape)]
	if !known {
		var decoded []string
		if json.Unmarshal(shape, &decoded) != nil {
			return nil, errDamagedPage
		}
		pieces = decoded
		j[string(shape)] = pieces
	}
	var start, end int
	for _, piece := range pieces {
		start, end = nextToken(text, end)
		whole = append(append(whole, piece...), text[start:end]...)
	}
	return whole, nil
}
