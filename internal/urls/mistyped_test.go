package urls

import (
	"errors"
	"strings"
	"testing"
)

func TestATypoIsRefusedWithItsLikelyForm(t *testing.T) {
	for likely, slips := range map[string][]string{
		"http://example.test": {
			"http//example.test", "http://http://example.test", "htp://example.test", "htttp://example.test",
			"ttp://example.test", "http:/example.test", "http:example.test", "http:///example.test", `http:\\example.test`,
			"http:://example.test", "http: //example.test", "http:// example.test", "http/example.test",
			"https://http//example.test", "http://example,test", "hhttp://example.test", "HTTP//example.test",
		},
		"https://example.test/a,b": {
			"https;//example.test/a,b", "https.//example.test/a,b", "htps://example.test/a,b", "htts://example.test/a,b",
			"http://https://example.test/a,b", "www.https://example.test/a,b", "<https://example.test/a,b>",
			"https://example.testhttps://example.test/a,b", `"https://example.test/a,b"`, "https//example,test/a,b",
		},
		"www.example.test": {
			"www,example,test", "www.example,test", "www..example.test", "www.example.test,", ".www.example.test",
			"//www.example.test", "://www.example.test", "'www.example.test'", "*.www.example.test", "www;example.test",
		},
		"127.0.0.1":                {"127,0,0,1", "127.0,0.1"},
		"http://127.0.0.1:8080":    {"http//127.0.0.1:8080", "http://127,0,0,1:8080", "http://127.0.0.1;8080"},
		"https://example.test/?…":  {"https//me:hunter2@example.test/?key=hunter2", "https://hunter2@example,test/?a"},
		"https://example.test/a@b": {"https//example.test/a@b"},
	} {
		for _, typo := range slips {
			_, err := ParseTyped(typo)
			if !errors.Is(err, ErrNotWeb) || !strings.HasSuffix(err.Error(), "did you mean "+likely+"?") ||
				strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%q: got %v, want it to suggest %s", typo, err, likely)
			}
		}
	}
}

func TestWhatHasNoLikelyFormIsRefusedWithoutOne(t *testing.T) {
	for _, typed := range []string{"a.test,b.test", "exam!ple.test", "8080", "192.168.1", "ftp://example.test", "/about", "./a", ","} {
		if got, err := ParseTyped(typed); !errors.Is(err, ErrNotWeb) || strings.Contains(err.Error(), "did you mean") {
			t.Errorf("%q: got %q, %v", typed, got.URL, err)
		}
	}
}

func TestAnUnusualAddressIsNoTypo(t *testing.T) {
	for _, typed := range []string{
		"http.example.test", "httpbin.test", "http:8080", "http://http:8080/a", "tp.test", "my_host", "example.test.",
		"bücher.test", "[::1]:80", "example.test/a,b;c", "http://example.test//a", "me:p,w@example.test", "http:pw@example.test",
		"https://archive.test/2020/https://example.test/", "example.test?to=https://other.test", "1.test", "http://127.1",
	} {
		if _, err := ParseTyped(typed); err != nil {
			t.Errorf("%q: %v", typed, err)
		}
	}
	for _, path := range []string{"http/2", "/http//a.test", "about,us", "/go/https://a.test"} {
		if err := CheckScheme(path); err != nil {
			t.Errorf("%q: %v", path, err)
		}
	}
}
