package parse

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/storage"
)

// A page's weight is that on a desktop screen of this many pixels across, each of which is one in CSS.
const (
	screenWidth = 1280
	fontSize    = 16
)

// addSourceSets adds the candidates of an img or a source element. All are spare but the one that a browser would take,
// unless that is its src. A set that a script puts in place comes first.
func (p *parser) addSourceSets(hasSource bool) {
	isSettled := false
	for _, attr := range p.attrs {
		if standsIn(attr.Name, "srcset") {
			candidates := slices.DeleteFunc(parseSourceSet(attr.Value), func(c candidate) bool { return !isWholeAddress([]byte(c.url)) })
			p.addCandidates(string(attr.Name), candidates, hasSource, isSettled)
			isSettled = isSettled || len(candidates) > 0
		}
	}
	p.addCandidates("srcset", parseSourceSet(p.attrs.trimmed("srcset")), hasSource, isSettled)
}

func (p *parser) addCandidates(attribute string, candidates []candidate, hasSource, allSpare bool) {
	chosen := -1
	if len(candidates) > 0 && !allSpare && fitsScreen(p.attrs.get("media")) {
		chosen = bestCandidate(candidates, slotWidth(cmp.Or(p.attrs.get("sizes"), p.attrs.get("data-lazy-sizes"))), hasSource)
	}
	for i, c := range candidates {
		p.addResourceURL(reference{kind: string(storage.ResourceImage), attribute: attribute, spare: i != chosen}, []byte(c.url))
	}
}

// chooseCandidate gives the candidates around an img's reference its alt, and leaves only the first choice among them not spare.
func (p *parser) chooseCandidate(at int) {
	first := at
	for first > 0 && p.references[first-1].element == atom.Source && p.references[first-1].kind == string(storage.ResourceImage) {
		first--
	}
	image := &p.references[at]
	for i := first; i < len(p.references); i++ {
		if candidate := &p.references[i]; i != at {
			candidate.label = image.label
			candidate.spare = candidate.spare || image.spare
			image.spare = image.spare || !candidate.spare
		}
	}
}

// candidate is an entry of a srcset. It has a width in pixels, or else a density.
type candidate struct {
	url            string
	width, density float64
}

// parseSourceSet returns the candidates that browsers accept and have to fetch. Each URL ends at white space, not at a comma.
func parseSourceSet(written []byte) (candidates []candidate) {
	for set := collapse(string(written)); set != "" && len(candidates) <= maxListed; {
		var url, descriptors string
		url, set, _ = strings.Cut(strings.TrimLeft(set, ", "), " ")
		if !strings.HasSuffix(url, ",") {
			descriptors, set, _ = strings.Cut(set, ",")
		}
		c := candidate{url: strings.TrimRight(url, ","), density: 1}
		hasURL := strings.Contains(c.url, "/") || !new(candidate).describe(c.url) // A template may have written only "2x".
		if hasURL && c.describe(descriptors) && !strings.HasPrefix(c.url, "data:") {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

// describe reports whether the descriptors are valid. They are not if a URL has a space, and browsers then pass it over.
func (c *candidate) describe(descriptors string) bool {
	for descriptor := range strings.FieldsSeq(descriptors) {
		unit := descriptor[len(descriptor)-1]
		if unit != 'w' && unit != 'x' && unit != 'h' {
			return false
		}
		switch number, err := strconv.ParseFloat(descriptor[:len(descriptor)-1], 64); {
		case err != nil:
			return false
		case unit == 'w':
			c.width = number
		case unit == 'x':
			c.density = number
		}
	}
	return true
}

// bestCandidate returns the index of the smallest that fills a slot, or else of the largest. It is -1 if the src does better.
func bestCandidate(candidates []candidate, slot float64, hasSource bool) int {
	best, bestDensity := -1, 0.0
	for i, c := range candidates {
		if c.width > 0 {
			c.density, hasSource = c.width/slot, false
		}
		if best < 0 || bestDensity < 1 && c.density > bestDensity || c.density >= 1 && c.density < bestDensity {
			best, bestDensity = i, c.density
		}
	}
	if hasSource && bestDensity != 1 {
		return -1
	}
	return best
}

// slotWidth returns the width that a sizes attribute gives an image. What is not a plain length counts as the whole screen.
func slotWidth(sizes string) float64 {
	for size := range strings.SplitSeq(sizes, ",") {
		size = strings.TrimSpace(size)
		split := strings.LastIndexByte(size, ' ') + 1
		if width := pixels(size[split:]); width > 0 && fitsScreen(size[:split]) {
			return width
		}
	}
	return screenWidth
}

// pixels returns a length in pixels, or 0.
func pixels(length string) float64 {
	number := strings.TrimRight(length, "pxremvw")
	value, _ := strconv.ParseFloat(number, 64) // It is 0 for what is no number.
	switch length[len(number):] {
	case "px":
		return value
	case "em", "rem":
		return value * fontSize
	case "vw":
		return value * screenWidth / 100
	}
	return 0
}

// screenTest matches the parts of a media query that are read: a bound on the width, and what a desktop screen never is.
var screenTest = regexp.MustCompile(`(min|max)-(?:device-)?width\s*:\s*([\w.]+)|` +
	`\b(?:print|speech|handheld|none|portrait|dark)\b|min-resolution|pixel-ratio`)

// fitsScreen reports whether a list of media queries holds on a desktop screen.
func fitsScreen(media string) bool {
	if media == "" || media == "all" {
		return true
	}
	for query := range strings.SplitSeq(strings.ToLower(media), ",") {
		fits := true
		for _, test := range screenTest.FindAllStringSubmatch(query, -1) {
			fits = fits && (test[1] == "min" && pixels(test[2]) <= screenWidth || test[1] == "max" && pixels(test[2]) >= screenWidth)
		}
		if fits != strings.HasPrefix(strings.TrimSpace(query), "not ") {
			return true
		}
	}
	return false
}
