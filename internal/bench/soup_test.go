//go:build unix

package main

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/storage"
)

// On misnested markup a tree builder moves and repeats elements, which one pass cannot. What
// decides a crawl must agree all the same: the link targets, the titles, and which canonical
// is in the head. </form> is left out: a tree keeps what is inside it open, and one pass does not.
func TestOnePassAgreesWithTheTreeOnTagSoup(t *testing.T) {
	pieces := strings.Split(
		`<a href=/N>|<a href=/N>|</a>|<area href=/N>|<title>N</title>|<link rel=canonical href=/N>|<meta name=x>|text| |<!--N-->|`+
			`<head>|</head>|<body>|</body>|</html>|<p>|</p>|<div>|</div>|<b>|</b>|<span>|`+
			`</span>|<br>|</br>|<img>|<ul>|<li>|</ul>|<h1>|</h2>|<form>|<button>|`+
			`<table>|<tr>|<td>|</td>|</table>|<template>|</template>|<svg>|</svg>|`+
			`<script>|</script>|<textarea>|</textarea>|<iframe>|</iframe>`, "|")
	const origin = "https://example.test"
	random, differing := rand.New(rand.NewPCG(1, 2)), 0
	for range 50_000 {
		var page string
		for i := range 2 + random.IntN(12) {
			page += strings.ReplaceAll(pieces[random.IntN(len(pieces))], "N", strconv.Itoa(i))
		}
		tree, err := html.Parse(strings.NewReader(page))
		if err != nil {
			t.Fatal(err)
		}
		want, got := map[string]bool{}, map[string]bool{}
		for node := range tree.Descendants() {
			if node.Type != html.ElementNode || slices.ContainsFunc(slices.Collect(node.Ancestors()),
				func(n *html.Node) bool { return n.Data == "template" && n.Namespace == "" }) {
				continue
			}
			switch node.Namespace + node.Data {
			case "a", "area", "svga":
				want["link "+value(node, "href")] = true
			case "title":
				want["title "+label(node)] = true
			case "link":
				want["canonical "+value(node, "href")+" in the head: "+strconv.FormatBool(node.Parent.Data == "head")] = true
			}
		}
		read := parse.Read(parse.Input{URL: origin + "/", HTML: []byte(page), MaxLinks: -1})
		for _, link := range read.Links {
			got["link "+strings.TrimPrefix(link.URL, origin)] = true
		}
		for _, title := range read.Details.Titles {
			got["title "+title] = true
		}
		for _, relation := range read.Details.Relations {
			got["canonical "+relation.Href+" in the head: "+strconv.FormatBool(relation.Source == storage.SourceHead)] = true
		}
		if !maps.Equal(want, got) {
			differing++
			if differing <= 5 {
				t.Errorf("%s\n tree %q\n pass %q", page, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)))
			}
		}
	}
	if differing > 0 {
		t.Errorf("%d pages differ", differing)
	}
}
