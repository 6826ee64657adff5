// Package classify tells a page's main content from its navigation, banners and footer, by the page alone.
package classify

import (
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
)

// Page is a layout whose blocks are yet to be judged, with what the pass over its HTML saw around them.
type Page struct {
	layout.Page
	Title, Description string
	SchemaTypes        []string
	// Boxes has the page itself first, and every other after its parent.
	Boxes []Box
	// Leads has the innermost box around the start of each block.
	Leads []BoxID
	// LanguageMenus are the indexes of the blocks with a link that is marked as leading to a translation.
	LanguageMenus []int
}

// BoxID is an index in [Page.Boxes].
type BoxID int32

// Box is an element that has the start of a block in it.
type Box struct {
	Parent BoxID
	Tag    atom.Atom
	// Inline is true if it does not start a line.
	Inline bool
	// Names are its class, id, role and the like.
	Names string
}

// Mark gives each block of a page its Place, Linked and Score, and marks the main content as the page alone shows it.
func Mark(page *Page) { builtIn().Mark(page) }

// Mark is the package's [Mark] with another model.
func (c *Classifier) Mark(page *Page) {
	if len(page.Blocks) == 0 {
		return
	}
	isLarge := len(page.Blocks) > largeBlocks
	s := c.surveys.Get(isLarge)
	c.survey(page, s)
	s.score(c.odds(s))
	Choose(&page.Page, nil)
	s.Page = nil
	c.surveys.Put(s, isLarge)
}

// largeBlocks is the size of a page whose survey takes about 3 MB.
const largeBlocks = 4000
