package urllist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func spelledPairs(file []byte) string {
	pairs, err := ReadPairs(file)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for _, pair := range pairs.Rows {
		rows = append(rows, pair.Old+">"+pair.New+strings.TrimPrefix(fmt.Sprint(pair.Gone), "false"))
	}
	return strings.Join(rows, " ")
}

func TestEveryFormOfATableGivesTheSamePairs(t *testing.T) {
	for name, file := range map[string]string{
		"suggested":      "from,to,confidence,reason\n/a,/b,0.9,same text\n/c,/d,1,\"was /x, once\"\n",
		"no header":      "/a,/b\n/c,/d",
		"semicolons":     textutil.BOM + "Alte URL;Neue URL\r\n/a;/b\r\n;\r\n/c;/d\r\n",
		"tabs":           string(textutil.ToUTF16([]byte("OLD\tNEW\r/a\t/b\r/c\t/d"))),
		"declared":       "sep=|\n/a|/b\n/c|/d",
		"rules":          "# moved\n/a  /b  301\n/c /d 301",
		"title":          "Redirects from the old site\nSite:,https://example.com\n\nTarget,Source\n/b,/a\n/d,/c\nTotal,2",
		"title alone":    "Old site to new site,\n/a,/b\n/c,/d",
		"numbered":       "#,newUrl,oldUrl\n1, /b , /a \n2,/d,/c",
		"one heading":    "Redirect to,URL\n/b,/a\n/d,/c",
		"to redirect":    "Destination,URL to redirect\n/b,/a\n/d,/c",
		"other columns":  "Old title,Old URL,New title,New URL,Redirect type,Final URL\nA,/a,B,/b,301,/x\nC,/c,D,/d,301,/y",
		"joined":         "old,new\n/a,/b\nold,new\n/c,/d",
		"other headings": "Foo,Bar\n/a,/b\n/c,/d",
		"workbook":       string(workbook(t, "Notes\nSee,/x,/y", "New,Old\n/b,/a", "hidden\nold,new\n/x,/y", "Old,New\n/c,/d")),
	} {
		if got := spelledPairs([]byte(file)); got != "/a>/b /c>/d" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOddRowsAreReadOrExplained(t *testing.T) {
	for file, want := range map[string]string{
		"old,new\n/a,\n/b,#N/A\n/c,410\n/d": "/a> /b> /c>true /d>",
		"/a,\n/b,/c":                        "/a> /b>/c",
		"URL\n/a\n/b":                       "/a> /b>",
		"old.test/a;new.test/b,c":           "old.test/a>new.test/b,c",
		"old,new\nabout.html,about/us":      "about.html>about/us",
		"old,new\n/a,/b\n/c,TBD":            `line 3: "TBD" does not start with`,
		"old,new\n/a,/b\n,/d":               "line 3: it has no old URL",
		"old,new\n/a,b/c,/d":                "line 2: it has a URL past the last column",
		"old,new\n/a,htp://new.test/b":      "did you mean",
		"/a,/b,/c":                          "line 1 has 3 URLs",
		"old,new,target\n/a,/b,/c":          `line 1: columns 2 ("new") and 3 ("target")`,
		"old,new\n":                         "lists no redirects",
		"":                                  "lists no redirects",
		"old;new\n/caf\xe9;/b":              "line 2: the URL is not UTF-8",
	} {
		if got := spelledPairs([]byte(file)); got != want && (strings.Contains(want, ">") || !strings.Contains(got, want)) {
			t.Errorf("%q: got %s, want %s", file, got, want)
		}
	}
}
