//go:build unix

package main

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// reading is what both the one-pass reader and a walk of html.Parse's tree can tell of a page.
type reading struct {
	Lang                           string
	Titles, Descriptions, Headings []string
	Canonicals, IDs, Words         []string
	Links                          []link
	Images, ImagesWithoutAlt       int
}

type link struct{ URL, Anchor, Region string }

func attribute(node *html.Node, name string) (string, bool) {
	if i := slices.IndexFunc(node.Attr, func(attr html.Attribute) bool { return attr.Key == name }); i >= 0 {
		return node.Attr[i].Val, true
	}
	return "", false
}

func value(node *html.Node, name string) string {
	text, _ := attribute(node, name)
	return strings.Join(strings.Fields(text), " ")
}

// start returns as much of a text, less its spaces, as is sure to be under the reader's limits.
func start(text string) string {
	letters := []rune(strings.Join(strings.Fields(text), ""))
	return string(letters[:min(len(letters), 40)])
}

// label returns an element's text, or else the alt of its last image that has one.
func label(node *html.Node) string {
	var text strings.Builder
	alt := ""
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		} else if inner.Data == "img" {
			alt = cmp.Or(value(inner, "alt"), alt)
		}
	}
	return cmp.Or(start(text.String()), start(alt))
}

func region(node *html.Node) string {
	roles := map[string]string{"navigation": "nav", "main": "main", "complementary": "aside", "banner": "header", "contentinfo": "footer"}
	for ; node != nil; node = node.Parent {
		switch role := value(node, "role"); {
		case roles[role] != "":
			return roles[role]
		case role != "":
		case node.Data == "nav" || node.Data == "main" || node.Data == "aside":
			return node.Data
		case (node.Data == "header" || node.Data == "footer") && region(node.Parent) == "" &&
			!slices.ContainsFunc(slices.Collect(node.Ancestors()),
				func(n *html.Node) bool { return n.Data == "article" || n.Data == "section" }):
			return node.Data
		}
	}
	return ""
}

// enclosing returns the innermost element around a node that has one of some names, or nil.
func enclosing(node *html.Node, names ...string) *html.Node {
	for outer := range node.Ancestors() {
		if slices.Contains(names, outer.Data) {
			return outer
		}
	}
	return nil
}

// asSeen turns each permalink's mark into its label, and puts a space between links that touch. Code stays as it is.
func asSeen(tree *html.Node) {
	var before *html.Node // the link that the last text was in
	for node := range tree.Descendants() {
		if node.Type != html.TextNode || node.Data == "" {
			continue
		}
		link, mark := enclosing(node, "a"), strings.TrimSpace(node.Data)
		if link != nil && value(link, "href") == "" {
			link = nil
		}
		switch {
		case link == nil || enclosing(link, "pre", "code", "kbd", "samp", "tt") != nil:
		case mark != "" && strings.Trim(mark, parse.PermalinkMarks) == "" && label(link) == mark &&
			strings.Contains(value(link, "href"), "#") && enclosing(node, "code") == nil:
			link.Attr = append(link.Attr, html.Attribute{Key: "alt", Val: mark})
			node.Data = ""
			continue
		case before != nil && value(before, "href") != value(link, "href") && enclosing(node, "code", "kbd", "samp", "tt") == nil:
			node.Data = " " + node.Data
		}
		before = link
	}
}

func readTree(t *testing.T, url string, page []byte) (r reading) {
	t.Helper()
	tree, err := html.ParseWithOptions(bytes.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatal(err)
	}
	asSeen(tree)
	resolved := map[string]string{}
	resolve := func(ref string) string {
		ref, _, _ = strings.Cut(ref, "#")
		if resolved[ref] == "" {
			if parsed, err := whatwg.ParseRef(url, ref); err == nil {
				parsed.SetUsername("")
				parsed.SetPassword("")
				resolved[ref] = parsed.Href(true)
			}
		}
		return resolved[ref]
	}
	for node := range tree.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		if id, _ := attribute(node, "id"); id != "" && node.Data != "html" {
			r.IDs = append(r.IDs, id)
		}
		switch href, isLink := attribute(node, "href"); node.Namespace + node.Data {
		case "html":
			r.Lang = cmp.Or(value(node, "lang"), value(node, "xml:lang"))
		case "title":
			r.Titles = append(r.Titles, label(node))
		case "meta":
			if strings.EqualFold(value(node, "name"), "description") {
				r.Descriptions = append(r.Descriptions, start(value(node, "content")))
			}
		case "link":
			if value(node, "rel") == "canonical" {
				r.Canonicals = append(r.Canonicals, href)
			}
		case "h1", "h2", "h3", "h4", "h5", "h6":
			r.Headings = append(r.Headings, node.Data[1:]+label(node))
		case "img":
			r.Images++
			if _, ok := attribute(node, "alt"); !ok {
				r.ImagesWithoutAlt++
			}
		case "a", "area":
			if name, _ := attribute(node, "name"); name != "" {
				r.IDs = append(r.IDs, name)
			}
			if isLink && !strings.HasPrefix(href, "javascript:") {
				r.Links = append(r.Links, link{
					resolve(href), cmp.Or(label(node), start(cmp.Or(value(node, "alt"), value(node, "aria-label"), value(node, "title")))),
					region(node),
				})
			}
		}
	}
	var text strings.Builder
	visibleText(&text, tree)
	r.Words = strings.Fields(text.String())
	return r
}

func readOnce(url string, page []byte) reading {
	read := parse.Read(parse.Input{URL: url, HTML: page, MaxLinks: -1})
	details := read.Details
	r := reading{
		Lang: details.Lang, IDs: details.IDs, Words: strings.Fields(read.Text),
		Images: read.Images, ImagesWithoutAlt: read.ImagesWithoutAlt,
	}
	for _, title := range details.Titles {
		r.Titles = append(r.Titles, start(title))
	}
	for _, description := range details.Descriptions {
		r.Descriptions = append(r.Descriptions, start(description))
	}
	for _, heading := range details.Headings {
		r.Headings = append(r.Headings, string(rune('0'+heading.Level))+start(heading.Text))
	}
	for _, relation := range details.Relations {
		if relation.Rel == "canonical" {
			r.Canonicals = append(r.Canonicals, relation.Href)
		}
	}
	for _, l := range read.Links {
		if l.Kind == storage.LinkAnchor || l.Kind == storage.LinkArea {
			r.Links = append(r.Links, link{l.URL, start(l.Anchor), string(l.Region)})
		}
	}
	return r
}

func TestOnePassAgreesWithTheTree(t *testing.T) {
	for _, dir := range filepath.SplitList(testsite.RealSite(t, "SITEWALK_HTML_FOLDERS")) {
		t.Run(filepath.Base(filepath.Dir(dir)), func(t *testing.T) {
			t.Parallel()
			pages, links, differing := 0, 0, 0
			err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".html" {
					return err
				}
				body, err := os.ReadFile(path)
				url, page := "https://example.test/a/b/c/d/e/f/page.html", parse.Decode(body, "").HTML
				want, got := readTree(t, url, page), readOnce(url, page)
				pages++
				links += len(want.Links)
				if !reflect.DeepEqual(want, got) && !gocmp.Equal(want, got, cmpopts.EquateEmpty()) {
					differing++
					if differing <= 3 {
						t.Errorf("%s (-tree +one pass):\n%s", path, gocmp.Diff(want, got, cmpopts.EquateEmpty()))
					}
				}
				return err
			})
			t.Logf("%d of %d pages differ; they have %d links", differing, pages, links)
			if err != nil || links == 0 {
				t.Errorf("no link was compared, or the error is %v", err)
			}
		})
	}
}
