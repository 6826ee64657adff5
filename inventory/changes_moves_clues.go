package inventory

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// moveClue is something that a page keeps when it moves. It is empty for a page that lacks it.
type moveClue func(*mover) string

// moveTest pairs two pages if they, and no others, share its clues, and their own texts are alike enough.
type moveTest struct {
	clues []moveClue
	alike float64
}

// moveTests has the surest first. Copies of a page, and pages without text of their own, are known only by
// the ends of their URLs.
func moveTests() (tests []moveTest) {
	text := func(m *mover) string { return m.side.textKey(m.Row) }
	title, h1 := func(m *mover) string { return m.Title }, func(m *mover) string { return m.H1 }
	tails := []moveClue{urlTail(3), urlTail(2), urlTail(1)}
	for _, tail := range tails {
		tests = append(tests, moveTest{clues: []moveClue{text, title, tail}})
	}
	distinct := onlyIf(func(m *mover) bool { return !m.copied && (m.own != nil || m.side.Minimal) }, text)
	tests = append(tests, moveTest{clues: []moveClue{distinct}})
	for _, tail := range tails {
		tests = append(tests, moveTest{[]moveClue{tail, h1}, movedWithName}, moveTest{[]moveClue{tail}, movedWithName})
	}
	for _, name := range []moveClue{title, h1} {
		tests = append(tests, moveTest{[]moveClue{onlyIf(func(m *mover) bool { return !m.copied }, name)}, movedWithName})
	}
	for i := range moveHashes {
		hash := func(m *mover) string { return strconv.FormatUint(m.lowest[i], 36) }
		tests = append(tests, moveTest{[]moveClue{onlyIf(func(m *mover) bool { return m.own != nil && m.Graph.DuplicateGroup == 0 }, hash)}, movedByTextAlone})
	}
	return tests
}

func onlyIf(holds func(*mover) bool, clue moveClue) moveClue {
	return func(m *mover) string {
		if !holds(m) {
			return ""
		}
		return clue(m)
	}
}

// urlTail is the last segments of a path, less any extension and index file, with the query.
func urlTail(segments int) moveClue {
	return func(m *mover) string {
		file, query, _ := strings.Cut(urls.RequestURI(m.URL), "?")
		parts := strings.Split(strings.Trim(strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/index"), "/"), "/")
		return "/" + strings.Join(parts[max(0, len(parts)-segments):], "/") + "?" + query
	}
}

// key is empty for a page that lacks a clue.
func (t moveTest) key(m *mover) (key string) {
	for _, clue := range t.clues {
		part := clue(m)
		if part == "" {
			return ""
		}
		key += part + "\n"
	}
	return key
}

func (c *comparison) pairByClues(from, to []*mover, test moveTest) {
	sharing := map[string][]*mover{}
	var keys []string
	for _, m := range slices.DeleteFunc(slices.Concat(from, to), (*mover).paired) {
		if key := test.key(m); key != "" {
			if sharing[key] = append(sharing[key], m); len(sharing[key]) == 2 {
				keys = append(keys, key)
			}
		}
	}
	for _, key := range keys {
		if both := sharing[key]; len(both) == 2 && both[0].side != both[1].side && both[0].own.Similarity(both[1].own) >= test.alike {
			c.move(both[0], both[1])
		}
	}
}
