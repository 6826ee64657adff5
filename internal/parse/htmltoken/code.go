package htmltoken

import "bytes"

// scanCode finds the end of the script or style sheet whose text starts at an offset. It reports whether that is plain:
// the first thing like its end tag is one, with no comment or NUL before it.
func (t *Tokenizer) scanCode(start int) bool {
	name := string(t.name)
	if name != "script" && name != "style" || start < t.searched {
		return false
	}
	for t.searched = start; ; t.searched++ {
		next := bytes.IndexByte(t.page[t.searched:], '<')
		if next < 0 {
			t.searched = len(t.page)
			return false
		}
		t.searched += next
		rest := t.page[t.searched:]
		if hasPrefixFold(rest, "<!--") {
			return false
		}
		if at(rest, 1) == '/' && hasPrefixFold(rest[2:], name) {
			isPlain := at(rest, 2+len(name)) == '>' && bytes.IndexByte(t.page[start:t.searched], 0) < 0
			if isPlain {
				t.plainRawEnd = t.searched
			}
			return isPlain
		}
	}
}
