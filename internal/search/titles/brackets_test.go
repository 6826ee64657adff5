package titles

import "testing"

func TestASiteMayPutItsNameInBrackets(t *testing.T) {
	site := Read([]string{"Tents [Camp Notes]", "Boots [Camp Notes]", "Stoves [Camp Notes]"})
	for title, want := range map[string]string{"Tents [Camp Notes]": "Tents", "The type int[] [Camp Notes]": "The type int[]"} {
		if got := site.Own(title); got != want {
			t.Errorf("Own(%q) = %q, want %q", title, got, want)
		}
	}
}
