package titles

import (
	"slices"
	"testing"
)

func TestASiteMayPutItsNameInBrackets(t *testing.T) {
	site := Read([]string{"Tents [Camp Notes]", "Boots [Camp Notes]", "Stoves [Camp Notes]"})
	for title, want := range map[string]string{"Tents [Camp Notes]": "Tents", "The type int[] [Camp Notes]": "The type int[]"} {
		if got := site.Own(title); got != want {
			t.Errorf("Own(%q) = %q, want %q", title, got, want)
		}
	}
}

func TestNamesHaveNoStrayBracket(t *testing.T) {
	for end, want := range map[string]string{" (Acme 17)": "Acme 17", " [Acme]": "Acme", "【Acme】": "Acme", " | Acme (UK)": "Acme (UK)"} {
		if names := Read([]string{"Tents" + end, "Boots" + end, "Stoves" + end}).Names(); !slices.Contains(names, want) {
			t.Errorf("titles that end with %q have the names %q", end, names)
		}
	}
}
