package audit

import "slices"

// About returns the findings that are at one of some URLs or have it as their Target, under their causes. The waived come last.
func (r *Result) About(urls ...string) (causes []Cause) {
	wanted := map[string]bool{}
	for _, url := range urls {
		wanted[url] = url != ""
	}
	for _, cause := range slices.Concat(r.Causes, r.Waived) {
		hits := those(cause.hits, func(h hit) bool { return wanted[h.URL] || wanted[h.Note.Target] })
		if len(hits) == 0 {
			continue
		}
		if cause.unfiltered == nil {
			cause.unfiltered = cause.ownHits()
		}
		causes = append(causes, cause.with(hits))
	}
	return causes
}
