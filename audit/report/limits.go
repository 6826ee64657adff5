package report

import "sort"

// limits bound what is embedded, so that no crawl makes a file too big to send or to open.
// Totals and charts always count everything.
type limits struct {
	// pages bounds the table's rows for pages that were read, and others those of each other outcome.
	pages, others int
	causes        int
	findings      int
	chains        int
	// These bound the text of each, for sites whose every URL is long.
	pageBytes, otherBytes, findingBytes, chainBytes int
}

func defaultLimits() limits {
	return limits{
		pages: 20_000, others: 2_000, causes: 10_000, findings: 200_000, chains: 1_000,
		pageBytes: 3 << 20, otherBytes: 256 << 10, findingBytes: 2 << 20, chainBytes: 512 << 10,
	}
}

// fairShare returns the most that each of some lists may keep for all to fit a budget. So the
// long lists are cut, and the short ones stay whole.
func fairShare(sizes []int, budget int) int {
	return sort.Search(budget, func(share int) bool {
		total := 0
		for _, size := range sizes {
			total += min(size, share+1)
		}
		return total > budget
	})
}

// first returns at most n items.
func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }
