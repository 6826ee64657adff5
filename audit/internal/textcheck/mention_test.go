package textcheck

import "testing"

func TestTheQuickLookMissesNoMark(t *testing.T) {
	for _, text := range []string{"lorem ipsum", "a Lorem Ipsum", "LOREM IPSUM", "dolorem ipsum", "none"} {
		if got, want := FindFiller(text), FindPlaceholder(text); got != want {
			t.Errorf("filler in %q is at %d, want %d", text, got, want)
		}
	}
	for _, text := range []string{"cafÃ©", "itâ€™s", "caf\uFFFD", "Ð¿Ñ€Ð¸", "café", "日本"} {
		if got, want := FindGarbled(text), FindMojibake(text); got != want {
			t.Errorf("garbling in %q is at %d, want %d", text, got, want)
		}
	}
}
