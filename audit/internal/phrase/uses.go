package phrase

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// AndOthers names at most mostNamed uses, in an evidence of about namingBytes.
const mostNamed, namingBytes = 9, 440

// AndAlike adds to the evidence of a fault how many more uses on its page read the same.
func AndAlike(evidence string, count int) string { return andMore(evidence, count) + " like it" }

// AndOthers adds to the evidence of a fault its other uses on the page: their count, and as many names as fit.
func AndOthers(evidence string, others []string) string {
	evidence = andMore(evidence, len(others))
	var names []string
	var counts []int
	size := len(evidence)
	unnamed := 0
	for _, name := range others {
		if i := slices.Index(names, name); i >= 0 {
			counts[i]++
		} else if len(names) < mostNamed && size+len(name) <= namingBytes {
			names = append(names, name)
			counts = append(counts, 1)
			size += len(name) + len(", ")
		} else {
			unnamed++
		}
	}
	if names == nil {
		return evidence
	}
	for i, count := range counts {
		if count > 1 {
			names[i] += " (" + Times(count) + ")"
		}
	}
	if unnamed > 0 {
		names = append(names, textutil.Plural(unnamed, "other"))
	}
	return textutil.Storable(evidence + ": " + textutil.List(names))
}

func andMore(evidence string, count int) string {
	return evidence + ", and " + textutil.Number(count) + " more"
}

var moreUses = regexp.MustCompile(`, and [\d,]+ more(?:$|: | like it$)`)

// FirstUse returns an evidence without what [AndOthers] or [AndAlike] added.
func FirstUse(evidence string) string {
	if !strings.Contains(evidence, ", and ") {
		return evidence
	}
	return moreUses.Split(evidence, 2)[0]
}
