package schema

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// parser turns blocks into one node for each JSON object. It reads tokens because
// unmarshalling level by level is quadratic in the depth.
type parser struct {
	tokens  *json.Decoder
	block   int
	objects []*Node
	top     values
}

func (p *parser) readBlock(block []byte) {
	if !json.Valid(block) { // This also bounds the depth, and rules out errors below.
		return
	}
	p.block++
	p.tokens = json.NewDecoder(bytes.NewReader(block))
	p.tokens.UseNumber()
	p.readValue(&p.top)
}

// readValue adds the next value to into, flattening arrays.
func (p *parser) readValue(into *values) {
	token, _ := p.tokens.Token()
	switch token := token.(type) {
	case string:
		token = strings.TrimSpace(token)
		if token != "" {
			into.texts = append(into.texts, token)
		}
	case json.Number:
		into.texts = append(into.texts, token.String())
	case bool:
		into.booleans = append(into.booleans, token)
	case json.Delim:
		if token == '{' {
			p.readObject(into)
		}
		for token == '[' && p.tokens.More() {
			p.readValue(into)
		}
		_, _ = p.tokens.Token() // The closing bracket.
	}
}

func (p *parser) readObject(into *values) {
	n, isWrapper := &Node{}, false
	for p.tokens.More() {
		token, _ := p.tokens.Token()
		key, _ := token.(string)
		var v values
		switch key {
		case "@context":
			_ = p.tokens.Decode(new(json.RawMessage))
		case "@value", "@list", "@set":
			isWrapper = true
			p.readValue(into)
		case "@graph":
			p.readValue(into)
		case "@type", "type": // schema.org's context makes these the same.
			p.readValue(&v)
			n.addTypes(v.texts)
		case "@id":
			p.readValue(&v)
			if len(v.texts) > 0 {
				n.id = v.texts[0]
			}
		default:
			p.readValue(&v)
			if !strings.HasPrefix(key, "@") {
				n.add(ShortName(key), v)
				n.addBooleans(ShortName(key), v.booleans)
			}
		}
	}
	if strings.HasPrefix(n.id, "_:") { // A blank node's label holds only within its block.
		n.id += " " + strconv.Itoa(p.block)
	}
	if !isWrapper {
		p.objects = append(p.objects, n)
		into.nodes = append(into.nodes, n)
	}
}
