package content

import "sort"

// dropWhile returns a list from its first item that fails a test. All that pass must come before all that fail.
func dropWhile[T any](list []T, test func(*T) bool) []T {
	return list[sort.Search(len(list), func(i int) bool { return !test(&list[i]) }):]
}

// takeWhile returns a list up to its first item that fails a test.
func takeWhile[T any](list []T, test func(*T) bool) []T {
	for i := range list {
		if !test(&list[i]) {
			return list[:i]
		}
	}
	return list
}
