package rules

import (
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

func imageRules() []Rule {
	return []Rule{{
		ID: "image.alt-missing", Severity: Notice, Title: "Images without alt text", Local: true,
		When: "An img has no alt attribute. An empty one, which marks decoration, is fine.",
		Why:  "Screen readers read out the file's name, and engines learn nothing from the image.",
		Fix:  `Describe the image in alt, or write alt="" if it only decorates.`,
		Check: func(p *Pass) {
			checkImages(p, "has no alt attribute", func(image storage.Image) bool { return image.Alt == nil })
		},
	}, {
		ID: "image.no-size", Severity: Notice, Title: "Images without a size", Local: true,
		When: "An img lacks its width or height attribute.",
		Why:  "Unless CSS keeps room for it, the page jumps when it loads.",
		Fix:  "Give it both attributes.",
		Check: func(p *Pass) {
			checkImages(p, "lacks a width or a height", func(image storage.Image) bool { return !image.Sized })
		},
	}}
}

// buildHash matches what a bundler puts into a file's name, and changes at each build.
var buildHash = regexp.MustCompile(`\.[0-9a-f]{6,}(\.\w+)$`)

// checkImages makes each image a cause, since one in a template is one edit however many pages show it.
func checkImages(p *Pass, fault string, isFaulty func(storage.Image) bool) {
	p.EachIndexable(func(page *Page) {
		for _, image := range page.Details.Images {
			if !isFaulty(image) {
				continue
			}
			file, _, _ := strings.Cut(image.URL, "?")
			name, key := "The image "+short(p, file), buildHash.ReplaceAllString(file, "$1")
			if file == "" {
				name = "An image without a URL"
			}
			p.Report(Fault{Message: name + " " + fault, Subject: key, Cause: "image " + key})
		}
	})
}
