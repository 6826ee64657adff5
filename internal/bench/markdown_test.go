//go:build unix

package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

var markdownReader = goldmark.New(
	goldmark.WithExtensions(extension.Table, extension.Strikethrough),
	goldmark.WithRendererOptions(goldhtml.WithUnsafe()),
)

// wholePage returns a page's layout with all of it as main content.
func wholePage(page []byte) *layout.Page {
	shape := parse.Read(parse.Input{URL: "https://example.test/a/b/page.html", HTML: page, MaxLinks: -1}).Shape()
	for i := range shape.Blocks {
		shape.Blocks[i].Main = true
	}
	return &shape.Page
}

func treeOf(t *testing.T, page []byte) *html.Node {
	t.Helper()
	tree, err := html.ParseWithOptions(bytes.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// readBack returns the tree of the HTML that goldmark makes of some Markdown.
func readBack(t *testing.T, markdown string) *html.Node {
	t.Helper()
	var page bytes.Buffer
	if err := markdownReader.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return treeOf(t, page.Bytes())
}

func elementsIn(root *html.Node, names ...string) (found []*html.Node) {
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && slices.Contains(names, node.Data) {
			found = append(found, node)
		}
	}
	return found
}

// codeOf returns the text of a pre element without the blank lines around it.
func codeOf(pre *html.Node) string {
	var text strings.Builder
	for node := range pre.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		} else if node.Data == "br" {
			text.WriteByte('\n')
		}
	}
	code := strings.TrimRightFunc(strings.ReplaceAll(text.String(), "\u00a0", " "), unicode.IsSpace)
	indent := len(code) - len(strings.TrimLeftFunc(code, unicode.IsSpace))
	return code[strings.LastIndexByte(code[:indent], '\n')+1:]
}

// lettersIn returns the visible text of a node without its spaces, and without a permalink's mark.
func lettersIn(node *html.Node) string {
	var text strings.Builder
	visibleText(&text, node)
	return without(spaced(text.String()), " ¶")
}

func spaced(text string) string {
	return strings.Join(strings.Fields(without(text, "\u200b\ufeff")), " ")
}

func without(text, characters string) string {
	for _, c := range characters {
		text = strings.ReplaceAll(text, string(c), "")
	}
	return text
}

// rowsOf returns each row of a table that has text, as the cells that have text with tabs between them.
func rowsOf(table *html.Node) (rows []string) {
	for _, row := range elementsIn(table, "tr") {
		var cells []string
		for _, cell := range elementsIn(row, "td", "th") {
			if text := lettersIn(cell); text != "" {
				cells = append(cells, text)
			}
		}
		if cells != nil {
			rows = append(rows, strings.Join(cells, "\t"))
		}
	}
	return rows
}

// isDataTable is true of a table with header cells and several columns, all of whose rows Markdown can hold in a passage.
func isDataTable(table *html.Node) bool {
	rows := rowsOf(table)
	return slices.ContainsFunc(elementsIn(table, "th"), func(cell *html.Node) bool { return lettersIn(cell) != "" }) &&
		elementsIn(table, "table", "pre", "h1", "h2", "h3", "h4", "h5", "h6") == nil &&
		slices.ContainsFunc(rows, func(row string) bool { return strings.Contains(row, "\t") }) &&
		!slices.ContainsFunc(rows, func(row string) bool { return len(row) > storage.MaxPassageLength*2/3 })
}

// codeAndRows returns the text of each pre element and of each row of a table that passes a test.
func codeAndRows(tree *html.Node, isKept func(table *html.Node) bool) (code, rows []string) {
	for _, node := range elementsIn(tree, "pre", "table") {
		if node.Data == "pre" && codeOf(node) != "" {
			code = append(code, codeOf(node))
		} else if node.Data == "table" && isKept(node) {
			rows = append(rows, rowsOf(node)...)
		}
	}
	return code, rows
}

// missing returns those of some texts that others do not have as many times.
func missing(want, got []string) (lost []string) {
	left := map[string]int{}
	for _, text := range got {
		left[text]++
	}
	for _, text := range want {
		left[text]--
		if left[text] < 0 {
			lost = append(lost, text)
		}
	}
	return lost
}

func TestCodeAndTablesComeBackEqualFromMarkdown(t *testing.T) {
	const mostPages = 3000 // A larger site is sampled.
	for _, dir := range filepath.SplitList(testsite.RealSite(t, "SITEWALK_HTML_FOLDERS")) {
		t.Run(filepath.Base(filepath.Dir(dir)), func(t *testing.T) {
			t.Parallel()
			paths := htmlFilesIn(t, dir)
			step := 1
			if len(paths) > mostPages {
				step = 10
			}
			pages, blocks, rows := 0, 0, 0
			for i := 0; i < len(paths); i += step {
				body, err := os.ReadFile(paths[i])
				if err != nil {
					t.Fatal(err)
				}
				page := parse.Decode(body, "").HTML
				wantCode, wantRows := codeAndRows(treeOf(t, page), isDataTable)
				back := readBack(t, content.Write(wholePage(page)).Markdown)
				gotCode, gotRows := codeAndRows(back, func(*html.Node) bool { return true })
				for _, cell := range elementsIn(back, "td") { // One line of code stays in its cell.
					for _, code := range elementsIn(cell, "code") {
						gotCode = append(gotCode, codeOf(code))
					}
				}
				if lost := slices.Concat(missing(wantCode, gotCode), missing(wantRows, gotRows)); lost != nil {
					t.Errorf("%s: %d did not come back, first %.300q", paths[i], len(lost), lost[0])
				}
				pages++
				blocks += len(wantCode)
				rows += len(wantRows)
			}
			t.Logf("%d pages have %d blocks of code and %d rows", pages, blocks, rows)
			if blocks == 0 || rows == 0 {
				t.Error("there was nothing to compare")
			}
		})
	}
}

func htmlFilesIn(t *testing.T, dir string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".html" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}
