package parse

import (
	"bytes"
	"fmt"
	"iter"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
)

// mixtures yields random strings of the pieces, which are parted by "|".
func mixtures(pieces string, most int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		all, random := strings.Split(pieces, "|"), rand.New(rand.NewPCG(1, 2))
		for range 4000 {
			var mixed []byte
			for range random.IntN(most + 1) {
				mixed = append(mixed, all[random.IntN(len(all))]...)
			}
			if !yield(mixed) {
				return
			}
		}
	}
}

func TestTextIsSpacedAlikeWhereverItsOctetsFall(t *testing.T) {
	cleaner := strings.NewReplacer("\u00ad", "", "\x01", "", "\u00a0", " ")
	spaces := regexp.MustCompile(`\s+`)
	for text := range mixtures("a|word|and some more| | |\n|\t|\x01|\u00a0|\u00ad|©|語", 16) {
		buffers := textBuffers{[]byte("x")}
		buffers.add(visible, text)
		if want := "x" + spaces.ReplaceAllString(cleaner.Replace(string(text)), " "); string(buffers[visible]) != want {
			t.Fatalf("%q: got %q, want %q", text, buffers[visible], want)
		}
	}
}

func TestCommonTagsHaveTheirAtoms(t *testing.T) {
	for name := range bytes.FieldsSeq([]byte("a p li td div code span DIV table")) {
		if got, want := lookup(name), atom.Lookup(bytes.ToLower(name)); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestNoClassThatHidesIsRuledOut(t *testing.T) {
	for classes := range mixtures("hid|none|modal|print|hi|no|d|-| ", 4) {
		if containsAny(classes, "hid", "none", "modal", "print") && !mayHide(classes) {
			t.Fatalf("%q is ruled out", classes)
		}
	}
}

func TestWidthDescriptorsAreThoseOfThePattern(t *testing.T) {
	pattern := regexp.MustCompile(`^\S+\s+\d+w`)
	for srcset := range mixtures("a.png| |\n|1|20|w|x|,", 7) {
		if srcset = bytes.TrimSpace(srcset); hasWidthDescriptor(srcset) != pattern.Match(srcset) {
			t.Fatalf("%q: got %v", srcset, !pattern.Match(srcset))
		}
	}
}

func TestMountsAreThoseOfThePattern(t *testing.T) {
	pattern := regexp.MustCompile(`id=["']?([\w-]+)`)
	for page := range mixtures(`id=|id=|"|'|app|__next|q-|s| |=`, 7) {
		want := slices.ContainsFunc(pattern.FindAllSubmatch(page, -1), func(match [][]byte) bool { return isMountID(match[1]) })
		if HasMount(page) != want {
			t.Fatalf("%q: got %v", page, !want)
		}
	}
}

func TestReusedMemoryChangesNoResult(t *testing.T) {
	read := func(page []byte, transient bool) *Document {
		return Read(Input{URL: "https://example.test/a/", HTML: page, MaxLinks: -1, Transient: transient})
	}
	describe := func(doc *Document) string { return fmt.Sprint(doc.Details.IDs, *doc.Marked()) }
	var kept *layout.Page
	var keptWas string
	for page := range mixtures(`<p class=a>|<h2 id=b>|<em>|</em>|<li>|<a href=c title=d>|<a href="../e#f">|</a>|some words `, 12) {
		transient := read(page, true)
		got := describe(transient)
		transient.Release()
		if kept != nil && fmt.Sprint(*kept) != keptWas {
			t.Fatalf("%q changed the layout of a document that was not transient", page)
		}
		lasting := read(page, false)
		if want := describe(lasting); got != want {
			t.Fatalf("%q: got %s, want %s", page, got, want)
		}
		kept = lasting.Layout()
		keptWas = fmt.Sprint(*kept)
		lasting.Release()
	}
}
