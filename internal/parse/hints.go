package parse

import (
	"bytes"
	"regexp"
	"slices"

	"golang.org/x/net/html/atom"
)

// A site's own class names hint at how an element looks. They serve only to hold a finding back.

const layerPurpose = `(?:subscribe|newsletter|signup|login|search|menu|nav|cookie|consent)`

var (
	// layerName matches the name of what opens over a page. An overlay that has no purpose in its name often lies on a picture.
	layerName = regexp.MustCompile(`(?i)pop-?up|modal(?:$|[^i])|lightbox|` + layerPurpose + `[-_]*overlay|overlay[-_]*` + layerPurpose)
	// oneScreen matches the name of a phone's menu, and of what only phones or only larger screens show.
	oneScreen = regexp.MustCompile(`(?i)^mobile[-_]?(?:nav|menu)|(?:mobile|desktop)[-_]only|` +
		`(?:only|show|visible|hide|hidden)[-_](?:for-|on-)?(?:mobile|desktop)$`)
	// layerState matches the name of what only has such a layer.
	layerState = regexp.MustCompile(`(?i)(?:^|[-_])(?:has|with|no|open|enabled|active)(?:$|[-_])`)
)

// isSetApart reports whether the element being read is in one that is named as a pop-up, or as being for one size of screen.
// It looks no further out than the page's own landmarks.
func (p *parser) isSetApart() bool {
	const reach = 12
	for i := len(p.stack) - 2; i >= max(len(p.stack)-1-reach, 0); i-- {
		open := &p.stack[i]
		if open.tag == atom.Body || open.tag == atom.Html || open.tag == atom.Main || open.tag == atom.Article {
			break
		}
		for name := range bytes.FieldsSeq(p.names[open.names.start:open.names.end]) {
			if (namesLayer(name) || containsAny(name, "obile", "esktop") && oneScreen.Match(name)) && !layerState.Match(name) {
				return true
			}
		}
	}
	return false
}

func namesLayer(name []byte) bool {
	return containsAny(name, "op", "odal", "ightbox", "verlay") && layerName.Match(name)
}

// containsAny rules most names out at far less cost than a regular expression does.
func containsAny(name []byte, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return bytes.Contains(name, []byte(part)) })
}

var (
	// ownHeight matches a site's own utility class for a fixed height, and ownRatio one for a frame's proportions.
	ownHeight = regexp.MustCompile(`(?:^|\s)[a-z]{1,2}-(?:size|height|h)--?\d+(?:px)?(?:\s|$)`)
	ownRatio  = regexp.MustCompile(`[-_](?:ratio|aspect)[-_]+\d+(?:[-_x]|by)\d`)
)

// isSizedByName reports whether a class of the img being read gives its height, or one of it or its frames its proportions.
func (p *parser) isSizedByName() bool {
	const frames = 3
	if p.attrs.has("height") {
		return false // Most have the attribute, and need no search.
	}
	class := p.attrs.trimmed("class")
	if containsAny(class, "-size-", "-height-", "-h-") && ownHeight.Match(class) {
		return true
	}
	return slices.ContainsFunc(p.stack[max(len(p.stack)-frames, 0):], func(open element) bool {
		names := p.names[open.names.start:open.names.end]
		return containsAny(names, "ratio", "aspect") && ownRatio.Match(names)
	})
}
