package main

import (
	"errors"
	"fmt"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/urllist"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
)

// readPairs returns a file's pairs with whole URLs, and says what it made of the file.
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
	for _, note := range append(table.Notes, conflictNotes(pairs, table.Rows)...) {
		fmt.Fprintln(a.stderr, textutil.Printable(name+": "+note))
	}
	return pairs, nil
}

// conflictNotes names the rows that contradict an earlier one. They stay, to show which the server follows.
func conflictNotes(pairs []redirects.Pair, rows []urllist.Pair) []string {
	first := map[string]int{}
	var conflicts []string
	for i, pair := range pairs {
		if earlier, seen := first[pair.From]; !seen {
			first[pair.From] = i
		} else if pairs[earlier] != pair {
			conflicts = append(conflicts, rows[i].Place+", against "+rows[earlier].Place)
		}
	}
	if len(conflicts) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("an old URL has a second target in %s, from %s; each is checked",
		textutil.Plural(len(conflicts), "row"), conflicts[0])}
}
