package rules

import (
	"cmp"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/storage"
)

func imageRules() []Rule {
	return []Rule{{
		ID: "image.alt-missing", Severity: Notice, Title: "Images without alt text", Local: true,
		When: "An img has no alt attribute, nor a name from aria-label, aria-labelledby or title. " +
			"Decoration (an empty alt, role=presentation or aria-hidden), hidden images and tracking pixels are passed over.",
		Why: "Screen readers read out the file's name, and engines learn nothing from the image.",
		Fix: `Describe the image in alt, or write alt="" if it only decorates.`,
		Check: func(p *Pass) {
			checkImages(p, "has no alt attribute", func(image storage.Image) bool { return image.Alt == nil && !image.NeedsNoAlt })
		},
	}, {
		ID: "image.no-size", Severity: Notice, Title: "Images without a size", Local: true,
		When: "An img lacks its width or height attribute. " +
			"One that is hidden, or that an inline style or a utility class sizes or positions, is passed over. Style sheets are not read.",
		Why: "Unless CSS keeps room for it, the page jumps when it loads.",
		Fix: "Give it both attributes.",
		Check: func(p *Pass) {
			checkImages(p, "lacks a width or a height", func(image storage.Image) bool { return !image.Sized })
		},
	}}
}

// checkImages makes each image a cause, since one in a template is one edit however many pages show it.
func checkImages(p *Pass, fault string, isFaulty func(storage.Image) bool) {
	p.EachIndexable(func(page *Page) {
		for _, image := range page.Details.Images {
			if image.Hidden || !isFaulty(image) {
				continue
			}
			file, _, _ := strings.Cut(cmp.Or(image.LazyURL, image.URL), "?")
			name, key := "The image "+short(p, file), textcheck.WithoutBuildHash(file)
			if file == "" {
				name = "An image whose src is a data: URL or no web address"
			}
			p.Report(Fault{Message: name + " " + fault, Subject: key, Cause: "image " + key})
		}
	})
}
