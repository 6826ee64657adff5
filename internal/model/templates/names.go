package templates

import (
	"cmp"
	"slices"
	"strings"
)

// maxTemplates is how many names the ordinary pages may have, and the archives as many again. The smallest beyond are gathered.
const maxTemplates = 15

// These are the templates of the homepage, and of what is left over.
const (
	homeName    = "home"
	pageName    = "page"
	archiveName = "archive"
)

// nameTemplates names each group of pages with one look. Groups that nothing tells apart get one name, and so become one
// template: a post with a picture is still a post.
func (s *survey) nameTemplates() {
	var archives, others []*page
	for _, p := range s.pages {
		switch {
		case p.isHome:
			p.Graph.Template = homeName
		case p.Graph.Archive:
			archives = append(archives, p)
		default:
			others = append(others, p)
		}
	}
	nameArchives(archives)
	newNamer(others).nameAll()
	for _, p := range others {
		if p.first != nil && !p.first.isHome && !p.first.Graph.Archive {
			p.Graph.Template = p.first.Graph.Template
		}
	}
	gather(archives, archiveName)
	gather(others, pageName)
}

func nameArchives(archives []*page) {
	for _, p := range archives {
		source := p
		if p.first != nil && p.first.Graph.Archive {
			source = p.first
		}
		word := source.label()
		if word == "" && len(source.steps) > 0 {
			word = stepName(source.steps[0])
		}
		p.Graph.Template = archiveName
		if word != "" && word != archiveName {
			p.Graph.Template = word + "-" + archiveName
		}
	}
	for _, pages := range groupBy(archives, func(p *page) string { return p.Graph.Template }) {
		if count(pages, func(p *page) bool { return p.first == nil }) == 1 && pages[0].label() == "" {
			setTemplate(pages, archiveName)
		}
	}
}

func setTemplate(pages []*page, name string) {
	for _, p := range pages {
		p.Graph.Template = name
	}
}

// gather gives one name to all but the largest templates.
func gather(pages []*page, name string) {
	var groups [][]*page
	for _, group := range groupBy(pages, func(p *page) string { return p.Graph.Template }) {
		groups = append(groups, group)
	}
	slices.SortFunc(groups, func(a, b []*page) int { return cmp.Or(len(b)-len(a), a[0].ID-b[0].ID) })
	for _, group := range groups[min(len(groups), maxTemplates-1):] {
		setTemplate(group, name)
	}
}

// namer names the pages that are neither homepages nor archives.
type namer struct {
	pages []*page
	// These count the pages under each folder, with each name in their frame, and with each first word in their file's name.
	folders, frames, stems spread
	articles               int
}

func newNamer(pages []*page) *namer {
	folders := spreadOf(pages, func(p *page) (all []string) {
		for depth := range p.folders() {
			all = append(all, p.folderAt(depth))
		}
		return all
	})
	return &namer{
		pages:    pages,
		folders:  folders,
		frames:   spreadOf(pages, func(p *page) []string { return pathNames(p.frame) }),
		stems:    spreadOf(pages, func(p *page) []string { return []string{p.stem()} }),
		articles: count(pages, func(p *page) bool { return p.isArticle }),
	}
}

// folderAt returns the steps up to a folder, or "" if the page is not so deep.
func (p *page) folderAt(depth int) string {
	if depth >= len(p.folders()) {
		return ""
	}
	return strings.Join(p.steps[:depth+1], "/")
}

// groupKey is a page's look. Without a skeleton, its place among the URLs has to do.
type groupKey struct {
	look
	section string
	isDated bool
}

func groupOf(p *page) groupKey {
	if p.Page.Skeleton == nil {
		return groupKey{p.look, p.section(), p.isDated}
	}
	return groupKey{look: p.look, isDated: p.isDated}
}

func (n *namer) nameAll() {
	for _, group := range groupBy(n.pages, groupOf) {
		setTemplate(group, n.nameOf(group))
	}
	n.splitKinds()
	n.adoptStrays()
}

// nameOf returns "" for a group that is too small to have a name of its own.
func (n *namer) nameOf(group []*page) string {
	sample := group[0]
	switch {
	case sample.kind != "":
		return sample.kind
	case sample.isDated:
		return "post"
	case len(group) < fewestPages:
		return ""
	}
	name := cmp.Or(sample.role, n.nameByFolder(group), n.nameByClass(group), n.nameByStem(group))
	if name == "" && sample.isArticle && !nearlyAll(n.articles, len(n.pages)) {
		return "article"
	}
	return cmp.Or(name, pageName)
}

// unreserved keeps an ordinary template from having the name of the homepage's or of an archive's.
func unreserved(name string) string {
	if name == homeName || name == archiveName || strings.HasSuffix(name, "-"+archiveName) {
		return name + "-" + pageName
	}
	return name
}

// nameByFolder prefers a folder that the group has to itself to one that it shares. One that holds the whole site says nothing.
func (n *namer) nameByFolder(group []*page) (section string) {
	for depth := range maxSteps {
		folder, inside := commonest(group, func(p *page) string { return p.folderAt(depth) })
		if folder == "" || !nearlyAll(inside, len(group)) {
			break
		}
		name := folderName(folder)
		if name != "" && nearlyAll(inside, n.folders.counts[folder]) {
			return name
		}
		if section == "" && !nearlyAll(n.folders.counts[folder], len(n.pages)) {
			section = name
		}
	}
	return section
}

// nameByStem returns the word that begins the names of the group's files and few others, as in "genindex-A.html".
func (n *namer) nameByStem(group []*page) string {
	stem, pages := commonest(group, (*page).stem)
	if !nearlyAll(pages, len(group)) || !nearlyAll(pages, n.stems.counts[stem]) {
		return ""
	}
	return folderName(stem)
}

// stepName returns the words of a step, or "" if they are too short to mean anything.
func stepName(step string) string {
	const shortest = 3
	if name := slug(wordsOf(step)); len(name) >= shortest {
		return name
	}
	return ""
}

// folderName returns what to call the pages in a folder: "docs", or "product" for "/products/".
func folderName(folder string) string {
	name := stepName(folder[strings.LastIndexByte(folder, '/')+1:])
	return cmp.Or(kindWords[strings.TrimSuffix(name, "s")], name)
}

// nameByClass returns a readable class that the group has nearly to itself.
func (n *namer) nameByClass(group []*page) string {
	for selector := range strings.FieldsSeq(group[0].frame) {
		_, class, _ := strings.Cut(selector, ".")
		words := without(layoutWords, without(roleWords, wordsOf(class)))
		isWordy := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return len(word) < len("post") })
		if isWordy && 2*len(group) > n.frames.counts[class] && !nearlyAll(n.frames.counts[class], len(n.pages)) {
			return slug(words)
		}
	}
	return ""
}

// splitKinds names groups for their sections if they declare one kind, and share neither markup nor a section.
func (n *namer) splitKinds() {
	for kind, pages := range groupBy(n.pages, func(p *page) string { return p.kind }) {
		sections := groupBy(pages, (*page).section)
		if kind == "" || kind == pageName || len(sections) == 1 {
			continue
		}
		looks := groupBy(pages, func(p *page) look { return p.look })
		for section, members := range sections {
			alike := 0
			for look := range groupBy(members, func(p *page) look { return p.look }) {
				alike += len(looks[look])
			}
			isApart := alike == len(members) && len(members) >= fewestPages && 2*len(members) < len(pages)
			if name := folderName(section); isApart && name != "" && name != kind {
				setTemplate(members, name+"-"+kind)
			}
		}
	}
}

// adoptStrays gives a page without a name that of nearly all the others in its section, or else the section's.
func (n *namer) adoptStrays() {
	for section, pages := range groupBy(n.pages, (*page).section) {
		name, most := commonest(pages, func(p *page) string { return p.Graph.Template })
		if name == "" && most >= fewestPages {
			name = folderName(section)
		} else if section == "" || !nearlyAll(most, len(pages)) {
			name = ""
		}
		for _, p := range pages {
			p.Graph.Template = unreserved(cmp.Or(p.Graph.Template, name, pageName))
		}
	}
}
