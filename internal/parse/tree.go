package parse

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Tree returns the tree that a browser without scripts would build of a page in UTF-8, but with its streamed parts in their places.
func Tree(page []byte) (*html.Node, error) {
	return html.ParseWithOptions(bytes.NewReader(assemble(page)), html.ParseOptionEnableScripting(false))
}

// TextOf returns a node's text on one line, without the scripts, styles and hidden elements inside it.
func TextOf(node *html.Node) string {
	var text strings.Builder
	writeText(&text, node)
	return strings.Join(strings.Fields(text.String()), " ")
}

func writeText(text *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		text.WriteString(node.Data)
	}
	for child := range node.ChildNodes() {
		is := traitsOf(child.DataAtom)
		if is&separated != 0 {
			text.WriteByte(' ')
		}
		if is&invisible == 0 && !slices.ContainsFunc(child.Attr, hidesElement) {
			writeText(text, child)
		}
		if is&separated != 0 {
			text.WriteByte(' ')
		}
	}
}

func hidesElement(attribute html.Attribute) bool {
	return attribute.Key == "hidden" && !strings.EqualFold(attribute.Val, "until-found")
}

// JSONLD returns the JSON-LD blocks of a tree, repaired as [Read] repairs them.
func JSONLD(root *html.Node) []storage.StructuredData {
	isType := func(attribute html.Attribute) bool {
		kind, _, _ := strings.Cut(attribute.Val, ";")
		return attribute.Key == "type" && strings.EqualFold(strings.TrimSpace(kind), "application/ld+json")
	}
	p := parser{doc: new(Document)}
	for node := range root.Descendants() {
		if node.DataAtom == atom.Script && node.FirstChild != nil && slices.ContainsFunc(node.Attr, isType) {
			p.addJSONLD([]byte(node.FirstChild.Data))
		}
	}
	return p.doc.Details.StructuredData
}
