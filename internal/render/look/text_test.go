package look

import "testing"

func TestURLsAreShownShortAndLinkedOnlyOnTheWeb(t *testing.T) {
	const home = "https://site.example/"
	for url, want := range map[string]Link{
		home + "a?b":             {home + "a?b", "/a?b"},
		home + "caf%C3%A9%20%FF": {home + "caf%C3%A9%20%FF", "/café%20%FF"},
		home + "%E2%80%AE":       {home + "%E2%80%AE", "/%E2%80%AE"},
		"https://site.example":   {"https://site.example", "https://site.example"},
		"http://site.example/":   {"http://site.example/", "http://site.example/"},
		"javascript:alert(1)":    {"", "javascript:alert(1)"},
	} {
		if got := NewLink(home, url); got != want {
			t.Errorf("%s: got %+v, want %+v", url, got, want)
		}
	}
}
