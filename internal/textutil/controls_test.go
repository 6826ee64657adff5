package textutil

import "testing"

func TestPrintableKeepsWhatWritingNeeds(t *testing.T) {
	const needed = "می\u200cخواهم 👩\u200d👧 שלום!\u200f"
	if got := Printable(needed + "\u009b\u202ea\x1b\n\u2067"); got != needed+"  a   " {
		t.Errorf("got %+q", got)
	}
}
