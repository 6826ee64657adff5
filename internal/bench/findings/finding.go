package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// finding is a line of the file, with its columns in order.
type finding struct{ page, rule, severity, url, message, evidence string }

var toOneCell = strings.NewReplacer("\t", " ", "\n", " ", "\r", " ")

func (f finding) String() string {
	cells := []string{f.page, f.rule, f.severity, f.url, f.message, f.evidence}
	for i := range cells {
		cells[i] = toOneCell.Replace(cells[i])
	}
	return strings.Join(cells, "\t")
}

func writeFindings(path string, found []finding) error {
	var lines []byte
	for _, f := range found {
		lines = fmt.Appendln(lines, f)
	}
	return os.WriteFile(path, lines, 0o644)
}

func readFindings(path string) (found []finding, err error) {
	const columns = 6
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(data)) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(cells) != columns {
			return nil, fmt.Errorf("line %d of %s has %d columns, not %d", len(found)+1, path, len(cells), columns)
		}
		found = append(found, finding{cells[0], cells[1], cells[2], cells[3], cells[4], cells[5]})
	}
	return found, nil
}

func countPages(found []finding) int {
	pages := map[string]bool{}
	for _, f := range found {
		pages[f.page] = true
	}
	return len(pages)
}

// sample draws up to size of one rule's findings. Every page is as likely as any other, and gives a second finding only once
// all have given one. The draw goes by hashes, so a change to one page's findings leaves the rest of the sample as it was.
func sample(found []finding, seed uint64, size int) []finding {
	hash := func(text string) uint64 { return xxhash.Sum64String(fmt.Sprintln(seed, text)) }
	type ticket struct {
		finding
		turn           int
		ofPage, onPage uint64
	}
	tickets := make([]ticket, len(found))
	for i, f := range found {
		tickets[i] = ticket{finding: f, ofPage: hash(f.rule + f.page), onPage: hash(f.String())}
	}
	slices.SortFunc(tickets, func(a, b ticket) int { return cmp.Compare(a.onPage, b.onPage) })
	turns := map[string]int{}
	for i := range tickets {
		tickets[i].turn = turns[tickets[i].page]
		turns[tickets[i].page]++
	}
	slices.SortFunc(tickets, func(a, b ticket) int { return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(a.ofPage, b.ofPage)) })
	drawn := make([]finding, min(size, len(tickets)))
	for i := range drawn {
		drawn[i] = tickets[i].finding
	}
	return drawn
}
