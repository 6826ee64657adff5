package parse

import (
	"bytes"
	"slices"
	"sync"
)

// markScriptedLinks takes a link within the page for a control if its target is missing and an inline script names it.
// The script then adds the target, or takes the click. Only the first few are tried, which is where skip links are.
func (d *Document) markScriptedLinks() {
	const most = 8
	tried := 0
	scripts := sync.OnceValue(func() [][]byte { return scriptsOf(d.HTML) })
	for i := 0; i < len(d.Links) && tried < most && d.Details.Scripts > 0; i++ {
		link := &d.Links[i]
		if link.Fragment == "" || link.Control || link.URL != d.url {
			continue
		}
		tried++
		link.Control = !slices.Contains(d.Details.IDs, link.Fragment) && scriptsName(scripts(), link.Fragment)
	}
}

func scriptsOf(page []byte) (scripts [][]byte) {
	for {
		_, rest, found := bytes.Cut(page, []byte("<script"))
		if !found {
			return scripts
		}
		var script []byte
		script, page, _ = bytes.Cut(rest, []byte("</script"))
		scripts = append(scripts, script)
	}
}

func scriptsName(scripts [][]byte, id string) bool {
	selector := "#" + id
	return slices.ContainsFunc(scripts, func(script []byte) bool {
		// Scripts are full of quotes, so a search that starts with one is slow.
		return containsAny(script, selector, `ById("`+id, `ById('`+id) && (namesID(script, id, `"`) || namesID(script, id, `'`))
	})
}

// namesID reports whether a script looks an id up or has it as a selector. A property's value is only a copy of the link.
func namesID(script []byte, id, quote string) bool {
	before, _, found := bytes.Cut(script, []byte(quote+"#"+id+quote))
	return found && !bytes.HasSuffix(bytes.TrimSpace(before), []byte(":")) || bytes.Contains(script, []byte("ById("+quote+id+quote))
}
