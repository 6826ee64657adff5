// Package news finds the bad news in a crawl, and makes an alert of what has not been told before.
package news

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/service/internal/outbox"
)

const (
	maxExamples = 5
	// maxTextBytes cuts what a site has a say in.
	maxTextBytes = 2048
)

// News is all that one job has to tell, whether or not an earlier one has told it.
type News struct {
	Site, URL       string
	Crawl, Baseline int64
	// Wanted are the kinds that the site has chosen.
	Wanted []alert.Kind
	// Trouble is why the crawl cannot be believed, if so.
	Trouble *alert.Reason
	// Believed is true if the crawl read the site, which ends any trouble before it.
	Believed bool
	// Sound is true if later crawls are compared with this one, so that they cannot repeat what it does not have.
	Sound bool

	items []item
	// standing are keys that stay in the memory if they are there, though they are no news.
	standing []uint64
	// doubted are the keys of errors that only may be new, and confirmed the errors that the baseline has too.
	doubted   []uint64
	confirmed []item
}

// item is a finding, a page or a fix.
type item struct {
	kind alert.Kind
	key  uint64
	// group is shared by the items that one example can stand for.
	group   string
	example alert.Example
}

func keyOf(kind alert.Kind, name string) uint64 { return xxhash.Sum64String(string(kind) + " " + name) }

func (n *News) wants(kind alert.Kind) bool { return slices.Contains(n.Wanted, kind) }

// Compose returns an alert of what the memory lacks, or nil if that is nothing, and brings the memory up to date.
func (n *News) Compose(memory *outbox.Memory) *alert.Alert {
	reasons := n.newTrouble(memory)
	items := slices.Clone(n.items)
	for _, it := range n.confirmed {
		if has(memory.Doubted, it.key) {
			items = append(items, it)
		}
	}
	for _, kind := range alert.Kinds() {
		fresh := slices.DeleteFunc(slices.Clone(items), func(it item) bool { return it.kind != kind || has(memory.Told, it.key) })
		if count := len(fresh); count > 0 {
			reasons = append(reasons, alert.Reason{Kind: kind, Count: count, Summary: summary(kind, count), Examples: examples(fresh)})
		}
	}
	n.remember(memory, items)
	if reasons == nil {
		return nil
	}
	return &alert.Alert{
		Type: alert.TypeCrawl, Timestamp: journal.Now(), Text: outbox.Text(n.Site, reasons),
		Site: n.Site, URL: n.URL, Crawl: n.Crawl, Baseline: n.Baseline, Reasons: reasons,
	}
}

// newTrouble returns the trouble as a reason, unless it has been told since the last crawl that was believed.
func (n *News) newTrouble(memory *outbox.Memory) []alert.Reason {
	if n.Believed {
		memory.Troubles = nil
	}
	if n.Trouble == nil || !n.wants(n.Trouble.Kind) {
		return nil
	}
	reason := *n.Trouble
	key := keyOf(reason.Kind, reason.Code)
	if slices.Contains(memory.Troubles, key) {
		return nil
	}
	memory.Troubles = append(memory.Troubles, key)
	reason.Count = 1
	reason.Detail = shorten(reason.Detail)
	return []alert.Reason{reason}
}

func has(sorted []uint64, key uint64) bool {
	_, found := slices.BinarySearch(sorted, key)
	return found
}

func (n *News) remember(memory *outbox.Memory, items []item) {
	told, doubted := memory.Told, slices.Concat(memory.Doubted, n.doubted)
	if n.Sound {
		told = slices.DeleteFunc(slices.Clone(n.standing), func(key uint64) bool { return !has(memory.Told, key) })
		doubted = slices.Clone(n.doubted)
		memory.Examined = n.Crawl
	}
	for _, it := range items {
		told = append(told, it.key)
	}
	slices.Sort(told)
	slices.Sort(doubted)
	memory.Told = slices.Compact(told)
	memory.Doubted = slices.Compact(doubted)
}

func summary(kind alert.Kind, n int) string {
	switch {
	case kind == alert.NewErrors:
		return textutil.Plural(n, "new error")
	case kind == alert.LostPages:
		return textutil.Plural(n, "lost page")
	case n == 1:
		return "1 regressed fix"
	}
	return textutil.Number(n) + " regressed fixes"
}

// examples takes one item of each group before a second of any, so that a fault in a menu does not hide the rest.
func examples(items []item) (list []alert.Example) {
	seen, turns := map[string]int{}, map[uint64]int{}
	for _, it := range items {
		turns[it.key] = seen[it.group]
		seen[it.group]++
	}
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(turns[a.key], turns[b.key]) })
	for _, it := range items[:min(len(items), maxExamples)] {
		it.example.Target = shorten(it.example.Target)
		it.example.Message = shorten(it.example.Message)
		list = append(list, it.example)
	}
	return list
}

func shorten(text string) string { return textutil.Truncate(textutil.Printable(text), maxTextBytes) }
