package inventory

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// siteSections divides a site by its URLs.
type siteSections struct {
	*cachedCrawl
	drafts []factDraft
	// folder has the innermost folder around each page that is a section or was divided.
	folder []string
	// translated is true for the pages in language folders other than the main one.
	translated []bool
}

func (s *cachedCrawl) findSections() *siteSections {
	d := &siteSections{cachedCrawl: s, folder: make([]string, len(s.Pages)), translated: make([]bool, len(s.Pages))}
	hosts := map[string][]int{}
	for page := range s.Pages {
		root := urls.Origin(s.Pages[page].URL) + "/"
		hosts[root] = append(hosts[root], page)
	}
	for root, pages := range hosts {
		d.divide(root, pages)
		if len(hosts) > 1 || len(d.drafts) == 0 {
			d.add(root, pages)
		}
	}
	return d
}

// divide makes a section of each folder within one. It goes on into a folder that holds most of the pages,
// and into the main language's, since the others repeat it.
func (d *siteSections) divide(prefix string, pages []int) {
	folders, loose := d.subfolders(prefix, pages)
	languages, main := d.languageFolders(prefix, folders)
	for folder, inside := range folders {
		if len(inside) < 2 {
			loose = append(loose, inside...)
			continue
		}
		before := len(d.drafts)
		for _, page := range inside {
			d.folder[page], d.translated[page] = folder, d.translated[page] || languages[folder] && folder != main
		}
		if folder == main || !languages[folder] && 2*len(inside) > len(pages) {
			d.divide(folder, inside)
		}
		if len(inside) < len(d.Pages) || len(d.drafts) == before { // The whole site is no section of itself.
			d.add(folder, inside)
		}
	}
	if 2*len(loose) > len(d.Pages) {
		d.divideByName(prefix, loose)
	}
}

// subfolders sorts pages by the folder that follows a prefix; /blog is a page of /blog/.
func (d *siteSections) subfolders(prefix string, pages []int) (folders map[string][]int, loose []int) {
	folders = map[string][]int{}
	for _, page := range pages {
		d.folder[page] = prefix
		rest, within := strings.CutPrefix(d.Pages[page].URL, prefix)
		name, _, _ := strings.Cut(rest, "/")
		if within && name != "" && !strings.Contains(name, "?") {
			folders[prefix+name+"/"] = append(folders[prefix+name+"/"], page)
		} else {
			loose = append(loose, page)
		}
	}
	return folders, loose
}

// languageFolders returns the folders that are named after a language, and the main one: that of the
// homepage's language, or else the largest. There is none if the main language lies outside them.
func (d *siteSections) languageFolders(prefix string, folders map[string][]int) (languages map[string]bool, main string) {
	languages = map[string]bool{}
	home, outside := "", 0
	if page, ok := d.LandingID(d.Crawl.Home); ok {
		home = model.PrimaryLanguage(d.Pages[page].Language)
	}
	weight := func(folder string) int {
		if model.PrimaryLanguage(strings.Trim(folder[len(prefix):], "/")) == cmp.Or(home, "en") {
			return len(d.Pages)
		}
		return len(folders[folder])
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		name := strings.Trim(folder[len(prefix):], "/")
		if !slices.ContainsFunc(folders[folder], func(page int) bool { return d.isLanguageFolder(name, page) }) {
			outside += len(folders[folder])
			continue
		}
		if languages[folder] = true; main == "" || weight(folder) > weight(main) {
			main = folder
		}
	}
	if main != "" && outside >= weight(main) {
		main = ""
	}
	return languages, main
}

var languageFolderName = regexp.MustCompile(`^(?i)[a-z]{2}(?:[-_][a-z]{2,4})?$`)

// isLanguageFolder takes the page's word for it, so that /it/ may be a department.
func (s *cachedCrawl) isLanguageFolder(name string, page int) bool {
	return len(name) <= len("zh-hans") && languageFolderName.MatchString(name) && model.PrimaryLanguage(name) == model.PrimaryLanguage(s.Pages[page].Language)
}

// divideByName finds the sections of a flat site in how its pages' names start, as in sql-select.html.
// Unless many pages are so named, it is chance.
func (d *siteSections) divideByName(prefix string, pages []int) {
	const fewestNamed = 5
	groups := map[string][]int{}
	for _, page := range pages {
		name, within := strings.CutPrefix(d.Pages[page].URL, prefix)
		if end := strings.IndexAny(name, "-_?/"); within && end > 0 && name[end] != '/' && !stemming.IsCommon(name[:end]) {
			groups[name[:end+1]] = append(groups[name[:end+1]], page)
		}
	}
	named := 0
	maps.DeleteFunc(groups, func(_ string, group []int) bool { return len(group) < fewestNamed })
	for _, group := range groups {
		named += len(group)
	}
	if 3*named < len(pages) {
		return
	}
	for start, group := range groups {
		d.drafts = append(d.drafts, factDraft{value: prefix + start + "*", pages: group})
	}
}

// add labels a section with the title of its front page, if it has one.
func (d *siteSections) add(value string, pages []int) {
	draft, stem := factDraft{value: value, pages: pages}, strings.TrimSuffix(value, "/")
	for _, ending := range []string{"/", "", "/index.html", "/index.htm", "/index.php", ".html"} {
		if page, ok := d.LandingID(stem + ending); ok && strings.HasPrefix(d.Pages[page].URL, stem) {
			draft.label = cmp.Or(draft.label, pageOf(d.Pages[page]).Title)
		}
	}
	d.drafts = append(d.drafts, draft)
}
