package inventory

import "github.com/sitewalk-go/sitewalk"

// Window selects a part of a list.
type Window struct {
	// Offset is how many to pass over.
	Offset int `json:"offset,omitempty"`
	// Limit is the most to return, or [sitewalk.NoLimit]. Default: 10.
	Limit int `json:"limit,omitempty"`
}

// end returns where the window ends in a list of n items.
func (w Window) end(n int) int {
	if w.Limit == sitewalk.NoLimit || w.Limit > n-w.Offset {
		return n
	}
	return w.Offset + w.Limit
}

// inWindow returns a copy of a part of a list, which is never nil.
func inWindow[T any](items []T, window Window) []T {
	return append([]T{}, items[min(window.Offset, len(items)):window.end(len(items))]...)
}
