package templates

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

var yearAndMonth = regexp.MustCompile(`/(19|20)\d\d/[01]?\d(/|$)`)

// patternOf returns what the paths and queries of some pages begin and end with, and a star for the rest.
func patternOf(pages []*page) string {
	var all []string
	for _, p := range pages {
		uri := urls.RequestURI(p.URL)
		if p.isDate || p.isDated {
			uri = yearAndMonth.ReplaceAllString(uri, "/{year}/{month}$2")
		}
		all = append(all, uri)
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
	prefix = prefix[:strings.LastIndexAny(prefix, "/:=?")+1]
	return prefix + "*" + commonEnd(all, len(prefix))
}

// commonEnd returns the file's name, or else its folder and extension, as far as all of some URIs have them after a prefix
// of some length.
func commonEnd(all []string, prefix int) string {
	allEndIn := func(part func(string) string, end string) bool {
		return !slices.ContainsFunc(all, func(uri string) bool { return !strings.HasSuffix(part(uri[prefix:]), end) })
	}
	if file := "/" + path.Base(all[0]); allEndIn(path.Clean, file) {
		return file + all[0][len(strings.TrimSuffix(all[0], "/")):]
	}
	var end string
	if folder := "/" + path.Base(path.Dir(all[0])); allEndIn(path.Dir, folder) {
		end = folder + "/*"
	}
	if extension := path.Ext(all[0]); allEndIn(path.Ext, extension) {
		end += extension
	}
	return end
}
