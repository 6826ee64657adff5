// Package classify tells a page's main content from its navigation, banners and footer, by the page alone.
package classify

import (
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Page is a layout whose blocks are yet to be judged, with what the pass over its HTML saw around them.
type Page struct {
	layout.Page
	Title       string
	SchemaTypes []string
	// Boxes has the page itself first, and every other after its parent.
	Boxes []Box
	// Leads has the innermost box around the start of each block.
	Leads []BoxID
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

// Mark gives each block of a page its Place, Score and Main.
func Mark(page *Page) {
	for i := range page.Blocks {
		block := &page.Blocks[i]
		block.Main = block.Region == "" || block.Region == storage.RegionMain
	}
}
