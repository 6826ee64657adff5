package agent

import (
	"cmp"

	"github.com/sitewalk-go/sitewalk/inventory"
)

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

func (w Window) limitOr(usual int) int { return min(cmp.Or(w.Limit, usual), mostItems) }

// oneMore asks the inventory for an item beyond the window, which shows whether the list goes on.
func (w Window) oneMore(usual int) inventory.Window {
	return inventory.Window{Offset: w.Offset, Limit: w.limitOr(usual) + 1}
}

// budget is small unless the caller has asked for a number.
func (w Window) budget() int {
	if w.Limit == 0 {
		return defaultBudget
	}
	return largestBudget
}

// paged is a pointer to a result that embeds [Paging].
type paged[Out any] interface {
	*Out
	paging() *Paging
}

func (p *Paging) paging() *Paging { return p }

// fill bounds a result, and then gives its list a window on all the items.
func fill[Out, T any, P paged[Out]](out P, list *[]T, all []T, w Window, usual int) P {
	return fillFrom(out, list, all[min(w.Offset, len(all)):], new(len(all)), w, usual)
}

// fillFrom is fill for items that start at the window's offset. It takes at least one, so that paging ends.
func fillFrom[Out, T any, P paged[Out]](out P, list *[]T, rest []T, total *int, w Window, usual int) P {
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
	out.paging().Total = total
	if len(*list) < len(rest) {
		out.paging().NextOffset = w.Offset + len(*list)
	}
	return out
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
