package agent

import "cmp"

// Sizes are in bytes as they are sent: see sizeOf. A result is at most the head and one item, or else its budget.
const (
	defaultBudget = 16_000
	largestBudget = 48_000
	headBudget    = 18_000
	itemBudget    = largestBudget - headBudget
)

const (
	mostItems = 100
	// The default limits, for lists of large items and of small ones.
	fewItems, manyItems = 10, 20
)

// Window chooses a page of a list.
type Window struct {
	Limit  int `json:"limit,omitempty" jsonschema:"The most items to return, up to 100. Default: 10, or 20 where they are small."`
	Offset int `json:"offset,omitempty" jsonschema:"The next_offset of the previous result. Default: 0."`
}

// Paging says which part of the whole list a result has.
type Paging struct {
	Total      *int `json:"total,omitempty" jsonschema:"The length of the whole list, where that is known."`
	NextOffset int  `json:"next_offset,omitempty" jsonschema:"Give this as offset for more. Absent at the end."`
}

func (w Window) check() error {
	if w.Limit < 0 || w.Offset < 0 {
		return invalidf("Neither limit nor offset can be negative.")
	}
	return nil
}

func (w Window) limitOr(usual int) int { return min(cmp.Or(w.Limit, usual), mostItems) }

// budget is small unless the caller has asked for a number.
func (w Window) budget() int {
	if w.Limit == 0 {
		return defaultBudget
	}
	return largestBudget
}

// fill bounds a result, and then gives its list a window on all the items.
func fill[Out, T any](out *Out, list *[]T, all []T, w Window, usual int) Paging {
	paging := fillFrom(out, list, all[min(w.Offset, len(all)):], w, usual)
	paging.Total = new(len(all))
	return paging
}

// fillFrom is fill for items that start at the window's offset. It takes at least one, so that paging ends.
func fillFrom[Out, T any](out *Out, list *[]T, rest []T, w Window, usual int) Paging {
	*out = shrink(*out, headBudget)
	budget := w.budget() - sizeOf(out)
	*list = []T{}
	for _, item := range first(rest, w.limitOr(usual)) {
		item = shrink(item, itemBudget)
		budget -= sizeOf(item)
		if budget < 0 && len(*list) > 0 {
			break
		}
		*list = append(*list, item)
	}
	if len(*list) == len(rest) {
		return Paging{}
	}
	return Paging{NextOffset: w.Offset + len(*list)}
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

func convert[From, To any](items []From, change func(From) To) []To {
	changed := make([]To, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

// keep returns the items that are wanted, and leaves the list as it is: it may be the inventory's own.
func keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
