package view

import "testing"

func TestColumnsLineUpAcrossAnEmptyLastCell(t *testing.T) {
	out := NewSheet("")
	out.Row("URL", "NOTE")
	out.Row("/a", "")
	out.Row("/longer", "moved")
	if got, want := out.String(), "URL      NOTE\n/a\n/longer  moved\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
