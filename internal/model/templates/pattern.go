package templates

import (
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// patternOf returns what the paths and queries of some pages begin and end with, and a star for the rest. It leaves out
// later pages of lists, unless there are no others.
func patternOf(pages []*page) string {
	hasFirsts := slices.ContainsFunc(pages, func(p *page) bool { return p.first == nil })
	var all []string
	for _, p := range pages {
		if p.first == nil || !hasFirsts {
			all = append(all, urls.RequestURI(p.URL))
		}
	}
	prefix := all[0]
	for _, uri := range all {
		for !strings.HasPrefix(uri, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	if !slices.ContainsFunc(all, func(uri string) bool { return uri != prefix }) {
		return prefix
	}
	if count(pages, func(p *page) bool { return (p.isDate || p.isDated) && isYear(p.steps[0]) }) == len(pages) && prefix[0] == '/' {
		prefix = "/" // The next year's pages will have the same pattern.
	}
	prefix = prefix[:strings.LastIndexAny(prefix, "/:=?")+1]
	return prefix + "*" + commonEnd(all, len(prefix))
}

// commonEnd returns the file's name, or else its extension, if all of some URIs have it after a prefix of some length.
func commonEnd(all []string, prefix int) string {
	for _, end := range []string{"/" + path.Base(all[0]), path.Ext(all[0])} {
		if !slices.ContainsFunc(all, func(uri string) bool { return !strings.HasSuffix(uri[prefix:], end) }) {
			return end
		}
	}
	return ""
}
