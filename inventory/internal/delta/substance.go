package delta

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aligned"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// saysMore reports whether a version's own content has words or a picture that another version has nowhere. A template that
// arranges or marks up the same content in another way does neither.
func saysMore(version, other *Version, template *model.Boilerplate) bool {
	return hasOtherWords(version, other, template) || hasOtherPicture(version, other)
}

// distinctBytes is the length from which a line is not within another by chance.
const distinctBytes = 24

func hasOtherWords(version, other *Version, template *model.Boilerplate) bool {
	known := map[string]bool{"": true}
	var whole strings.Builder
	for line := range strings.SplitSeq(other.Text, "\n") {
		line = steady(line)
		known[line] = true
		whole.WriteString(line)
	}
	for _, line := range template.OwnLines(&version.Page) {
		line = steady(line)
		if !known[line] && (len(line) < distinctBytes || !strings.Contains(whole.String(), line)) {
			return true
		}
	}
	return false
}

// ticking matches what changes with nobody editing it. A date or an hour alone may be an event's, and is content.
var ticking = regexp.MustCompile(`(?i)(?:\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?|` +
	`\b(?:\d+|an?) (?:sec|second|min|minute|hour|day|week|month|year)s? ago`)

// steady returns a line without its white space, nonces and clock readings.
func steady(line string) string {
	return aligned.Bare(excerpt.WithoutTokens(ticking.ReplaceAllLiteralString(line, " ")))
}

// hasOtherPicture goes by file names, as hosts, folders and queries change with the way in which pictures are served.
func hasOtherPicture(version, other *Version) bool {
	name := func(image layout.Image) string { return path.Base(urls.Path(image.URL)) }
	known := map[string]bool{}
	for _, image := range other.Images {
		known[name(image)] = true
	}
	return slices.ContainsFunc(version.Images, func(image layout.Image) bool {
		return version.Blocks[image.Block].Main && !known[name(image)]
	})
}
