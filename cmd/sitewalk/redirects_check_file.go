package main

import (
	"errors"
	"fmt"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/urllist"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
)

// readPairs returns a file's pairs with whole URLs, each once, and says what it made of the file.
func (a *app) readPairs(name, base, newBase string) ([]redirects.Pair, error) {
	for _, flag := range [][2]string{{"--base", base}, {"--new-base", newBase}} {
		if _, err := urls.ParseTyped(flag[1]); flag[1] != "" && err != nil {
			return nil, usagef("%s: %v", flag[0], err)
		}
	}
	file, err := a.readFile(name)
	if err != nil {
		return nil, err
	}
	if name == "-" {
		name = "standard input"
	}
	table, err := urllist.ReadPairs(file)
	if err != nil {
		return nil, usagef("%s: %w", name, err)
	}
	pairs := make([]redirects.Pair, len(table.Rows))
	for i, row := range table.Rows {
		pairs[i], err = redirects.Pair{From: row.Old, To: row.New, Gone: row.Gone}.Resolve(base, newBase)
		if errors.Is(err, redirects.ErrNoBase) {
			err = fmt.Errorf("%w; give its site with --base", err)
		}
		if err != nil {
			return nil, usagef("%s: %s: %w", name, row.Place, err)
		}
	}
	pairs, notes := withoutRepeats(pairs, table.Rows)
	for _, note := range append(table.Notes, notes...) {
		fmt.Fprintln(a.stderr, textutil.Printable(name+": "+note))
	}
	return pairs, nil
}

// withoutRepeats drops the pairs that repeat another. Those that contradict another stay, to show which the server follows.
func withoutRepeats(pairs []redirects.Pair, rows []urllist.Pair) (kept []redirects.Pair, notes []string) {
	seen := map[redirects.Pair]bool{}
	places := map[string]string{}
	var repeats, conflicts []string
	for i, pair := range pairs {
		if seen[pair] {
			repeats = append(repeats, rows[i].Place)
			continue
		}
		if earlier, ok := places[pair.From]; ok {
			conflicts = append(conflicts, rows[i].Place+", against "+earlier)
		}
		seen[pair] = true
		places[pair.From] = rows[i].Place
		kept = append(kept, pair)
	}
	if len(repeats) > 0 {
		notes = append(notes, fmt.Sprintf("passed over %s, from %s", textutil.Plural(len(repeats), "repeated row"), repeats[0]))
	}
	if len(conflicts) > 0 {
		notes = append(notes, fmt.Sprintf("an old URL has a second target in %s, from %s; each is checked",
			textutil.Plural(len(conflicts), "row"), conflicts[0]))
	}
	return kept, notes
}
