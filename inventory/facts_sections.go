package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

// sections divides a site by its URLs.
type sections struct {
	*snapshot.Snapshot
	drafts []factDraft
	// folder has the innermost folder around each page that is a section or was divided.
	folder map[*model.Row]string
	// translated has the pages in language folders other than the main one.
	translated map[*model.Row]bool
}

func findSections(s *snapshot.Snapshot) *sections {
	d := &sections{Snapshot: s, folder: map[*model.Row]string{}, translated: map[*model.Row]bool{}}
	hosts := lists.GroupBy(s.Content, func(page *model.Row) string { return urls.Origin(page.URL) + "/" })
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
func (d *sections) divide(prefix string, pages []*model.Row) {
	folders, loose := d.subfolders(prefix, pages)
	languages, main := d.languageFolders(prefix, folders)
	for folder, inside := range folders {
		// A folder such as /page/ only continues a list that begins outside it.
		if len(inside) < 2 || !slices.ContainsFunc(inside, func(page *model.Row) bool { return page.Graph.FirstPage == "" }) {
			loose = append(loose, inside...)
			continue
		}
		before := len(d.drafts)
		for _, page := range inside {
			d.folder[page] = folder
			d.translated[page] = d.translated[page] || languages[folder] && folder != main
		}
		if folder == main || !languages[folder] && 2*len(inside) > len(pages) {
			d.divide(folder, inside)
		}
		if len(inside) < len(d.Content) || len(d.drafts) == before { // The whole site is no section of itself.
			d.add(folder, inside)
		}
	}
	if 2*len(loose) > len(d.Content) {
		d.divideByName(prefix, loose)
	}
}

// subfolders sorts pages by the folder that follows a prefix; /blog is a page of /blog/.
func (d *sections) subfolders(prefix string, pages []*model.Row) (folders map[string][]*model.Row, loose []*model.Row) {
	folders = map[string][]*model.Row{}
	for _, page := range pages {
		d.folder[page] = prefix
		rest, within := strings.CutPrefix(page.URL, prefix)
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
func (d *sections) languageFolders(prefix string, folders map[string][]*model.Row) (languages map[string]bool, main string) {
	languages = map[string]bool{}
	home, outside := model.PrimaryLanguage(d.HomeLanguage()), 0
	weight := func(folder string) int {
		if model.PrimaryLanguage(strings.Trim(folder[len(prefix):], "/")) == cmp.Or(home, "en") {
			return len(d.Content)
		}
		return len(folders[folder])
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		name := strings.Trim(folder[len(prefix):], "/")
		if !slices.ContainsFunc(folders[folder], func(page *model.Row) bool { return isLanguageFolder(name, page) }) {
			outside += len(folders[folder])
			continue
		}
		languages[folder] = true
		if main == "" || weight(folder) > weight(main) {
			main = folder
		}
	}
	if main != "" && outside >= weight(main) {
		main = ""
	}
	return languages, main
}

// isLanguageFolder also requires that a page in the folder declares the language, so that /it/ may be a department.
func isLanguageFolder(name string, page *model.Row) bool {
	return model.LooksLikeLanguage(name) && model.PrimaryLanguage(name) == model.PrimaryLanguage(page.Language)
}

// divideByName finds the sections of a flat site in how its pages' names start, as in sql-select.html.
// Unless many pages are so named, it is chance.
func (d *sections) divideByName(prefix string, pages []*model.Row) {
	const fewestNamed = 5
	groups := map[string][]*model.Row{}
	for _, page := range pages {
		name, within := strings.CutPrefix(page.URL, prefix)
		if end := strings.IndexAny(name, "-_?/"); within && end > 0 && name[end] != '/' && !stemming.IsCommon(name[:end]) {
			groups[name[:end+1]] = append(groups[name[:end+1]], page)
		}
	}
	maps.DeleteFunc(groups, func(_ string, group []*model.Row) bool { return len(group) < fewestNamed })
	if named := slices.Concat(slices.Collect(maps.Values(groups))...); 3*len(named) < len(pages) {
		return
	}
	for start, group := range groups {
		d.drafts = append(d.drafts, factDraft{value: prefix + start + "*", pages: group})
	}
}

func (d *sections) add(value string, pages []*model.Row) {
	draft := factDraft{value: value, pages: pages}
	stem := strings.TrimSuffix(value, "/")
	for _, ending := range []string{"/", "", "/index.html", "/index.htm", "/index.php", ".html"} {
		if page := d.Landing(stem + ending); page != nil && strings.HasPrefix(page.URL, stem) {
			draft.label = cmp.Or(draft.label, page.Title, page.H1)
		}
	}
	d.drafts = append(d.drafts, draft)
}
