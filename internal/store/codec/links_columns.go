package codec

import (
	"cmp"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// In columns, a page's links are five strings, as like values compress better together:
//
//	anchors:   those that a form does not give
//	fragments: likewise
//	numbers:   what else a form calls for
//	starts:    the zigzag distance of each link's text from the end of the text before
//	forms:     a byte for each link, which says how its target, fragment, anchor and length are known
const columnsVersion = 2

// A form has one value from each of these groups.
const (
	targetSame  = 0 // as the link before's
	targetNext  = 1 // the first that no link has had
	targetGiven = 2
	targetMask  = 3

	fragmentGiven = 1 << 2

	anchorSame       = 0 << 3 // as that of the last link to the target
	anchorStem       = 1 << 3 // the target's [stemOf]
	anchorInFragment = 2 << 3 // so many bytes of its start
	anchorGiven      = 3 << 3
	anchorMask       = 3 << 3

	lengthGiven = 1 << 5 // or else it is the anchor's
	// restChanged is followed by changes and strings, as in rows, for all but the fragment and the anchor.
	restChanged = 1 << 6
)

// stemOf returns what follows a URL's last slash, less any extension.
func stemOf(url string) string {
	name := url[strings.LastIndexByte(url, '/')+1:]
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return name[:dot]
	}
	return name
}

// columnState is what the writer and the reader both know of the links so far.
type columnState struct {
	target, end int
	// lastAnchors has an entry for each target so far.
	lastAnchors []string
	// rest has the fields that restChanged covers.
	rest storage.Link
}

type columnWriter struct {
	columnState
	anchors, fragments, numbers, starts, forms []byte
}

func (w *columnWriter) reset() {
	clear(w.lastAnchors)
	w.columnState = columnState{target: -1, lastAnchors: w.lastAnchors[:0]}
	w.anchors, w.fragments, w.numbers, w.starts, w.forms = w.anchors[:0], w.fragments[:0], w.numbers[:0], w.starts[:0], w.forms[:0]
}

func (w *columnWriter) add(link *storage.Link, target int) {
	form := w.addTarget(target)
	if link.Fragment != "" {
		form |= fragmentGiven
		w.fragments = appendString(w.fragments, link.Fragment)
	}
	form |= w.addAnchor(link)
	length := link.Text.End - link.Text.Start
	if length != len(link.Anchor) {
		form |= lengthGiven
		w.numbers = appendNumber(w.numbers, length)
	}
	if length > 0 {
		w.starts = appendNumber(w.starts, zigzag(link.Text.Start-w.end))
		w.end = link.Text.End
	}
	rest := *link
	rest.URL, rest.Internal, rest.Fragment, rest.Anchor, rest.Text = "", false, "", "", storage.Span{}
	if rest != w.rest {
		form |= restChanged
		w.numbers = appendChanges(w.numbers, &w.rest, &rest)
		w.rest = rest
	}
	w.forms = append(w.forms, form)
}

func (w *columnWriter) addTarget(target int) (form byte) {
	switch target {
	case w.target:
		form = targetSame
	case len(w.lastAnchors):
		form = targetNext
		w.lastAnchors = append(w.lastAnchors, "")
	default:
		form = targetGiven
		w.numbers = appendNumber(w.numbers, target)
	}
	w.target = target
	return form
}

func (w *columnWriter) addAnchor(link *storage.Link) (form byte) {
	switch {
	case link.Anchor == w.lastAnchors[w.target]:
		form = anchorSame
	case link.Anchor == stemOf(link.URL):
		form = anchorStem
	case strings.HasPrefix(link.Fragment, link.Anchor):
		form = anchorInFragment
		w.numbers = appendNumber(w.numbers, len(link.Anchor))
	default:
		form = anchorGiven
		w.anchors = appendString(w.anchors, link.Anchor)
	}
	w.lastAnchors[w.target] = link.Anchor
	return form
}

func (w *columnWriter) appendTo(list []byte) []byte {
	for _, column := range [...][]byte{w.anchors, w.fragments, w.numbers, w.starts, w.forms} {
		list = append(appendNumber(list, len(column)), column...)
	}
	return list
}

type columnReader struct {
	columnState
	anchors, fragments, numbers, starts fields
	forms                               []byte
}

func (f *fields) columns(targets int) *columnReader {
	return &columnReader{
		columnState: columnState{target: -1, lastAnchors: make([]string, 0, targets)},
		anchors:     fields{rest: f.bytes()}, fragments: fields{rest: f.bytes()}, numbers: fields{rest: f.bytes()},
		starts: fields{rest: f.bytes()}, forms: f.bytes(),
	}
}

func (r *columnReader) next(link *storage.Link, targets []Target) (target int, err error) {
	if len(r.forms) == 0 {
		return 0, errDamaged
	}
	form := r.forms[0]
	r.forms = r.forms[1:]
	switch form & targetMask {
	case targetNext:
		r.target = len(r.lastAnchors)
		r.lastAnchors = append(r.lastAnchors, "")
	case targetGiven:
		r.target = r.numbers.number()
	}
	if r.target < 0 || r.target >= min(len(targets), len(r.lastAnchors)) {
		return 0, errDamaged
	}
	fragment := ""
	if form&fragmentGiven != 0 {
		fragment = r.fragments.string()
	}
	anchor := r.anchor(form, targets[r.target].URL, fragment)
	text := r.text(form, len(anchor))
	if form&restChanged != 0 {
		r.numbers.changes(&r.rest)
	}
	*link = r.rest
	link.URL, link.Internal = targets[r.target].URL, targets[r.target].Internal
	link.Fragment, link.Anchor, link.Text = fragment, anchor, text
	return r.target, cmp.Or(r.anchors.err, r.fragments.err, r.numbers.err, r.starts.err)
}

func (r *columnReader) anchor(form byte, url, fragment string) string {
	last := &r.lastAnchors[r.target]
	switch form & anchorMask {
	case anchorStem:
		*last = stemOf(url)
	case anchorInFragment:
		*last = fragment[:r.numbers.upTo(len(fragment))]
	case anchorGiven:
		*last = r.anchors.string()
	}
	return *last
}

func (r *columnReader) text(form byte, length int) storage.Span {
	if form&lengthGiven != 0 {
		length = r.numbers.number()
	}
	if length == 0 {
		return storage.Span{}
	}
	start := r.end + unzigzag(r.starts.number())
	r.end = start + length
	if start < 0 || r.end < start {
		r.starts.fail()
	}
	return storage.Span{Start: start, End: r.end}
}
