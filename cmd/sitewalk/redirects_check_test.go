package main

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
)

func TestRedirectsCheck(t *testing.T) {
	site := http.NewServeMux()
	site.Handle("/robots.txt", testsite.Text("User-agent: *\nDisallow: /hidden"))
	site.Handle("/a", testsite.Status(301, "Location: /b"))
	site.Handle("/hidden", testsite.Status(301, "Location: /b"))
	site.Handle("/b", testsite.HTML("A page"))
	url := serve(t, site)
	for _, c := range []struct {
		file, flags string
		code        int
		want        string
	}{
		{"/a,/b\n/a,/b", "", 0, "2 ok, 0 failed, 0 unknown"},
		{"/a,/b\n/a,/b/", "", exitFound, "line 2, against line 1"},
		{"/a,/b/", "", exitFound, "only by a trailing slash"},
		{"/c,/b", "--format csv", exitFound, "/b,false,dead_end,,does not redirect"},
		{"/hidden,/b", "", exitFailed, "--ignore-robots"},
		{"/hidden,/b", "--ignore-robots --all", 0, "leads to /b (HTTP 301)"},
		{"/a,/b", "--header X-Key:1 --new-base " + strings.Replace(url, "127.0.0.1", "localhost", 1), exitUsage, "--header-host"},
		{"/a,/b\n/c,soon", "", exitUsage, "standard input: line 2"},
	} {
		code, stdout, stderr := command(t, c.file, strings.Fields("redirects check - --base "+url+" "+c.flags)...)
		if code != c.code || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("%+v: exit code %d: %s%s", c, code, stdout, stderr)
		}
	}
	_, stdout, _ := command(t, "to,from\n/b,"+url+"/c\n/b,"+url+"/a", "redirects", "check", "-", "--json")
	if results := decode[[]redirects.Result](t, stdout)[0]; len(results) != 2 || results[0].OK || !results[1].OK {
		t.Errorf("got %s", stdout)
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
}
