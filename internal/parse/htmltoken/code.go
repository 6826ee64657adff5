package htmltoken

import "bytes"

// startRawText follows a plain start tag whose content is raw text. It reports whether it has made that the token.
// Otherwise the content reads the same as markup, or the full tokenizer has been readied for it.
func (t *Tokenizer) startRawText() bool {
	content := t.page[t.end:]
	length, isPlain := codeLength(content, t.name)
	if !isPlain && !readsAlikeWhenRaw(content, t.name) {
		t.fallBack()
		t.full.Next()
		return false
	}
	t.rawDue = false
	if length == 0 {
		return false
	}
	t.start, t.end = t.end, t.end+length
	t.isRaw, t.hasAmpersand = true, bytes.IndexByte(t.Raw(), '&') >= 0
	return true
}

// codeLength returns the length of the script or style sheet that some content starts with, if that is plain: the
// first thing like its end tag is one, with no NUL before it, nor a script's start tag after the start of a comment.
func codeLength(content, name []byte) (length int, isPlain bool) {
	tag := string(name)
	if tag != "script" && tag != "style" {
		return 0, false
	}
	for commented := false; ; length++ {
		next := bytes.IndexByte(content[length:], '<')
		if next < 0 {
			return 0, false
		}
		length += next
		switch rest := content[length+1:]; {
		case at(rest, 0) == '/' && hasPrefixFold(rest[1:], tag):
			if at(rest, 1+len(tag)) != '>' || bytes.IndexByte(content[:length], 0) >= 0 {
				return 0, false
			}
			return length, true
		case hasPrefixFold(rest, "!--"):
			commented = true
		case commented && hasPrefixFold(rest, "script"):
			return 0, false
		}
	}
}

// readsAlikeWhenRaw reports whether an element's content gives the same tokens as raw text and as markup.
func readsAlikeWhenRaw(content, name []byte) bool {
	stops := "<&\x00"
	if string(name) == "title" || string(name) == "textarea" { // These have references either way.
		stops = "<\x00"
	}
	end := bytes.IndexAny(content, stops)
	if end < 0 || hasPrefixFold(name, "plaintext") {
		return false
	}
	rest, isEndTag := bytes.CutPrefix(content[end:], []byte("</"))
	return isEndTag && bytes.HasPrefix(rest, name) && at(rest, len(name)) == '>'
}

// startsRawText reports whether what follows a start tag is text up to its end tag.
func startsRawText(name []byte) bool {
	var lower [len("plaintext")]byte
	if len(name) < len("style") && name[0]|0x20 != 'x' || len(name) > len(lower) {
		return false
	}
	for i, c := range name {
		lower[i] = c | 0x20
	}
	switch string(lower[:len(name)]) {
	case "iframe", "noembed", "noframes", "noscript", "plaintext", "script", "style", "textarea", "title", "xmp":
		return true
	}
	return false
}
