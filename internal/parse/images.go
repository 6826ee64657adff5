package parse

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

func (p *parser) readImage(open *element) {
	alt := textutil.Truncate(collapse(p.attrs.get("alt")), maxAnchor)
	p.label(alt)
	if isPixel := p.noscript && (p.attrs.get("width") == "1" || p.attrs.get("width") == "0"); isPixel || p.head != inBody {
		p.addResource(storage.ResourceImage, "src") // A tracking pixel, not a picture on the page.
		return
	}
	src, lazy := p.attrs.trimmed("src"), p.lazySource()
	image := reference{list: imageList, attribute: "src", label: alt, hasAlt: p.attrs.has("alt")}
	image.hidden = open.outer.unseen || p.looks.hidden || p.isPixel() || isBlank(src) && len(lazy) == 0
	image.hidden = image.hidden || p.isFallback()
	image.needsNoAlt = !image.hasAlt && p.needsNoAlt()
	image.sized = p.keepsRoom() || isInline(src) && len(lazy) == 0
	image.unloaded = p.noscript || hasWidthDescriptor(p.attrs.trimmed("srcset"))
	p.doc.Images++
	if !image.hasAlt && !image.needsNoAlt && !image.hidden {
		p.doc.ImagesWithoutAlt++
	}
	image.pixel = p.isPixel()
	if !p.addReference(image, src) {
		return
	}
	at := len(p.references) - 1
	if isWholeAddress(lazy) {
		p.references[at].lazy = p.addHref(lazy)
	}
	p.addPicture(alt)
	p.addSourceSets(len(src) > 0 && !isInline(src) || len(lazy) > 0 && !bytes.HasPrefix(p.attrs.trimmed("srcset"), lazy))
	p.chooseCandidate(at)
}

// hasWidthDescriptor reports whether a trimmed srcset is of the kind that makes browsers ignore src.
func hasWidthDescriptor(srcset []byte) bool {
	const spaces = " \t\n\f\r"
	end := bytes.IndexAny(srcset, spaces)
	if end < 0 {
		return false
	}
	descriptor := bytes.TrimLeft(srcset[end:], spaces)
	unit := bytes.TrimLeft(descriptor, "0123456789")
	return len(unit) < len(descriptor) && bytes.HasPrefix(unit, []byte("w"))
}

func isInline(src []byte) bool { return bytes.HasPrefix(src, []byte("data:")) }

// lazySource returns the address that takes the place of the img's src, if one does.
func (p *parser) lazySource() []byte {
	for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "data-lazy"} {
		if href := p.attrs.trimmed(name); isAddress(href) {
			return href
		}
	}
	if src := p.attrs.trimmed("src"); len(src) > 0 && !isInline(src) {
		return nil
	}
	for _, attr := range p.attrs { // Each script has its own name for it. One that binds an attribute holds code.
		if bytes.Contains(attr.Name, []byte("src")) && !bytes.Contains(attr.Name, []byte("bind")) && attr.Name[0] != ':' {
			if href, _, _ := bytes.Cut(bytes.TrimSpace(attr.Value), []byte(" ")); isAddress(href) {
				return href
			}
		}
	}
	return nil
}

// isBlank reports whether a src is missing, or is the smallest of GIFs, which holds a place for a script to fill.
func isBlank(src []byte) bool {
	return len(src) == 0 || bytes.HasPrefix(src, []byte("data:image/gif;base64,R0lGODlhAQAB"))
}

// isAddress tells a file's address from a setting such as "true".
func isAddress(value []byte) bool { return bytes.ContainsAny(value, "./") && !isInline(value) }

// isPixel reports whether the img is too small to show anything, as those that count visits or make space are.
func (p *parser) isPixel() bool {
	sides := [...][]byte{p.attrs.trimmed("width"), p.attrs.trimmed("height"), p.looks.style.width, p.looks.style.height}
	return slices.ContainsFunc(sides[:], func(side []byte) bool {
		side = bytes.TrimSuffix(side, []byte("px"))
		return string(side) == "0" || string(side) == "1"
	})
}

// isFallback reports whether the img is in a video, where only a browser that plays none shows it.
func (p *parser) isFallback() bool {
	parent := len(p.stack) - 2
	return parent >= 0 && p.stack[parent].tag == atom.Video
}

// needsNoAlt reports whether the img is marked as decoration, or has a name from elsewhere.
func (p *parser) needsNoAlt() bool {
	return p.looks.ariaHidden || p.isPresentational() ||
		len(p.attrs.trimmed("aria-label"))+len(p.attrs.trimmed("aria-labelledby"))+len(p.attrs.trimmed("title")) > 0
}

// keepsRoom reports whether the img's height is known before it loads, from the img itself or from a frame around it.
func (p *parser) keepsRoom() bool {
	style := &p.looks.style
	if (p.attrs.has("width") || style.width != nil) && (p.attrs.has("height") || style.height != nil) {
		return true
	}
	const frames = 4
	for i := len(p.stack) - 1; i >= max(len(p.stack)-frames, 0); i-- {
		open := &p.stack[i]
		if open.keepsRoom || hasSizingClass(p.names[open.names.start:open.names.end], i == len(p.stack)-1) {
			return true
		}
		if open.traits&block != 0 {
			break
		}
	}
	return false
}

// hasSizingClass reports whether a utility class sets an element's height or proportions, or takes it out of the flow.
// One that makes an image fill its frame shows that the frame has a size.
func hasSizingClass(classes []byte, isImage bool) bool {
	for class := range bytes.FieldsSeq(classes) {
		class = bytes.TrimPrefix(class, []byte("tw-")) // The usual prefix, where a site sets one.
		switch name, value, _ := bytes.Cut(class, []byte("-")); string(name) {
		case "h", "size":
			if len(value) > 0 && (value[0] == '[' || isLength(value)) || isImage && string(class) == "h-full" {
				return true
			}
		case "aspect", "ratio":
			if string(value) != "auto" {
				return true
			}
		case "absolute":
			return true
		case "position":
			if string(value) == "absolute" {
				return true
			}
		}
	}
	return false
}

// readSource reads a source element, whose size is that of its picture's img.
func (p *parser) readSource() {
	p.addSourceSets(false)
	switch parent := len(p.stack) - 2; {
	case parent < 0 || p.stack[parent].tag != atom.Picture: // In a picture, browsers ignore its src.
		p.readPlayer()
	case p.attrs.has("width") && p.attrs.has("height"):
		p.stack[parent].keepsRoom = true
	}
}
