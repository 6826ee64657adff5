package patterns

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// MaxLines is how many patterns a list may grow to.
const MaxLines = 100

// maxFaults is how many wrong lines are named at once.
const maxFaults = 5

// List reads and writes the patterns of one setting, one to a line.
type List struct {
	// Home is where the site's crawls start.
	Home string
	// Stored are the patterns that the setting has. Their lines are always accepted, and give them back unchanged.
	Stored []string
	// Check, if set, may refuse any other pattern.
	Check func(pattern string) error
}

// Text returns the lines of the stored patterns.
func (l List) Text() string {
	lines := make([]string, len(l.Stored))
	for i, pattern := range l.Stored {
		lines[i] = Describe(l.Home, pattern).Text
	}
	return strings.Join(lines, "\n")
}

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// Read returns the patterns of some lines, each once, and a sentence about each line that is wrong. It passes over blank
// lines, and comments as robots.txt has them.
func (l List) Read(text string) (patterns, faults []string) {
	stored := map[string]string{}
	for _, pattern := range l.Stored {
		stored[trim(Describe(l.Home, pattern).Text)] = pattern
	}
	limit := max(MaxLines, len(l.Stored))
	for i, line := range lineEnd.Split(text, -1) {
		if line = trim(line); isBlank(line) {
			continue
		}
		pattern, err := l.readLine(line, stored)
		switch {
		case err != nil:
			faults = append(faults, fmt.Sprintf("Line %d: %v.", i+1, err))
		case slices.Contains(patterns, pattern):
		case len(patterns) == limit:
			return patterns, append(faults, fmt.Sprintf("Line %d: there can be %d lines; cover several with one that has a *.", i+1, limit))
		default:
			patterns = append(patterns, pattern)
		}
		if len(faults) == maxFaults {
			break
		}
	}
	return patterns, faults
}

func (l List) readLine(line string, stored map[string]string) (string, error) {
	if pattern, known := stored[line]; known {
		return pattern, nil
	}
	pattern, err := parse(l.Home, line)
	if err == nil && l.Check != nil {
		err = l.Check(pattern)
	}
	return pattern, err
}

// trim also drops the invisible characters that come along with pasted text.
func trim(line string) string {
	return strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func isBlank(line string) bool { return line == "" || strings.HasPrefix(line, "#") }
