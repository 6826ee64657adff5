package classify

import (
	"math"

	"github.com/sitewalk-go/sitewalk/storage"
)

// neighbor is the nearest block with text on one side of a picture, and how many elements hold them both.
type neighbor struct {
	main  bool
	depth uint16
}

// takePictures gives each block without text the verdict of the text that it shares more elements with.
func (c *choice) takePictures() {
	following := c.followingTexts()
	var before neighbor
	for i := range c.Blocks {
		block, after := &c.Blocks[i], following[i]
		before.depth = min(before.depth, block.Depth)
		switch {
		case hasText(block):
			before = neighbor{block.Main, math.MaxUint16}
		case !isPlain(block.Region), c.evidence[i].Spread != Own:
			block.Main = false
		case before.depth > after.depth:
			block.Main = before.main
		case before.depth < after.depth:
			block.Main = after.main
		default: // One that comes first may be a logo.
			block.Main = before.main || after.main && block.Region == storage.RegionMain
		}
	}
}

func (c *choice) followingTexts() []neighbor {
	following := make([]neighbor, len(c.Blocks))
	var after neighbor
	for i := len(c.Blocks) - 1; i >= 0; i-- {
		block := &c.Blocks[i]
		following[i] = after
		after.depth = min(after.depth, block.Depth)
		if hasText(block) {
			after = neighbor{block.Main, block.Depth}
		}
	}
	return following
}
