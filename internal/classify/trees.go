package classify

// Forest is boosted decision trees whose leaves add up to the log-odds of main content, in units of 1/[Unit].
type Forest []Tree

// Unit is a log-odds of 1.
const Unit = 256

// Depth is how many questions a tree asks.
const Depth = 6

// Tree asks the same questions of every block, so it can ask eight blocks at once.
type Tree struct {
	Splits [Depth]Split `json:"splits"`
	// Leaves are indexed by the answers, of which the first is the lowest bit.
	Leaves [leafCount]int16 `json:"leaves"`
}

const leafCount = 1 << Depth

// Split asks whether a feature is at least some value.
type Split struct {
	Feature int   `json:"feature"`
	Least   uint8 `json:"least"`
}

// Levels is how many values a feature has. They leave the top bit of a byte free.
const Levels = 64

// Add adds the trees' leaves to the odds of each block, which are padded like the columns.
func (f Forest) Add(odds []int32, features []Column) {
	groves, b := f.compile(), new(batch)
	for first := 0; first < len(odds); first += batchBlocks {
		for t := range f {
			for _, split := range f[t].Splits {
				b[split.Feature].fill(features[split.Feature][first:min(first+batchBlocks, len(odds))])
			}
		}
		groves.add(odds[first:], b)
	}
}
