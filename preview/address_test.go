package preview

import "testing"

func TestAnAddressMovesInEverySpelling(t *testing.T) {
	m := newMove("http://stage.test:8080/pr-1/en/", "https://www.live.test/en/")
	for text, want := range map[string]string{
		"http://stage.test:8080/pr-1/a":                      "https://www.live.test/a",
		"http://stage.test:8080/pr-1":                        "https://www.live.test",
		"http://stage.test:8080/pr-10/a":                     "https://www.live.test/pr-10/a",
		"http://www.stage.test:8080/pr-1/a":                  "https://live.test/a",
		"//stage.test:8080/pr-1/a":                           "//www.live.test/a",
		"/pr-1/a":                                            "/a",
		`http:\/\/stage.test:8080\/pr-1\/a`:                  `https:\/\/www.live.test\/a`,
		"?to=http%3A%2F%2Fstage.test%3A8080%2Fpr-1%2Fa":      "?to=https%3A%2F%2Fwww.live.test%2Fa",
		"?to=http%253A%252F%252Fstage.test%253A8080%252Fx":   "?to=https%253A%252F%252Fwww.live.test%252Fx",
		"See stage.test:8080, or stage.test:8080/pr-1/a.":    "See www.live.test, or www.live.test/a.",
		"backstage.test:8080 a.stage.test:8080 stage.test:9": "backstage.test:8080 a.stage.test:8080 stage.test:9",
		"http://stage.test:80801/":                           "http://stage.test:80801/",
		"https://www.live.test/a":                            "https://www.live.test/a",
	} {
		if got := m.rewrite(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestALiveAddressOnThePreviewsHostStays(t *testing.T) {
	for _, live := range []string{"https://www.shop.test/", "https://shop.test/new/"} {
		m := newMove("https://shop.test/", live)
		if moved, stayed := m.rewrite("https://shop.test/a"), m.rewrite(live+"a"); moved != live+"a" || stayed != moved {
			t.Errorf("to %s: they became %s and %s", live, moved, stayed)
		}
	}
}

func TestAnInsecureLinkStaysInsecure(t *testing.T) {
	if got := newMove("https://stage.test/", "https://live.test/").rewrite("http://stage.test/a"); got != "http://live.test/a" {
		t.Errorf("it became %s", got)
	}
}
