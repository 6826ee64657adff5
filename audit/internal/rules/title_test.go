package rules

import (
	"testing"

	"github.com/rivo/uniseg"
)

func TestWidthIsThatOfTheGraphemes(t *testing.T) {
	for r := range rune(0x400) {
		for _, text := range []string{string(r), "a" + string(r) + "b", string(r) + "日本"} {
			if got, want := width(text), uniseg.StringWidth(text); got != want {
				t.Errorf("%q is %d columns wide, want %d", text, got, want)
			}
		}
	}
}
