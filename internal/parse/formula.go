package parse

import "golang.org/x/net/html/atom"

var (
	mathRow  = lookup([]byte("mrow"))
	mathRoot = lookup([]byte("msqrt"))
	// mathSigns are written between the children of an element that sets them above or below each other.
	mathSigns = map[atom.Atom]string{
		lookup([]byte("mfrac")): "/", lookup([]byte("msup")): "^", lookup([]byte("msub")): "_", lookup([]byte("msubsup")): "_^",
		lookup([]byte("munder")): "_", lookup([]byte("munderover")): "_^",
	}
)

// readFormula writes an element of MathML as it is typed on one line, so that a half does not read as 12.
func (p *parser) readFormula(open *element) {
	if open.tag == atom.Annotation || open.tag == atom.AnnotationXml { // The same formula again, which browsers do not show.
		p.leaveOut()
		return
	}
	parent := &p.stack[len(p.stack)-2]
	signs := mathSigns[parent.tag]
	if signs != "" {
		if n := parent.operands; n > 0 && n <= len(signs) {
			p.spellOut(signs[n-1 : n])
		}
		parent.operands++
	}
	switch {
	case open.tag == mathRoot:
		p.spellOut("√(")
		open.onClose |= closeOperand
	case signs != "" && open.tag == mathRow:
		p.spellOut("(")
		open.onClose |= closeOperand
	}
	p.hasFormula = p.hasFormula || parent.tag == atom.Math
}
