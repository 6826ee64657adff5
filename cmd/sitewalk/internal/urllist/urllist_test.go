package urllist

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const a, b = "https://example.test/a", "https://example.test/b"

// expand puts the two URLs in place of <a> and <b>.
var expand = strings.NewReplacer("<a>", a, "<b>", b).Replace

func wantURLs(t *testing.T, name string, file []byte, want ...string) List {
	t.Helper()
	list, err := Read(file)
	if diff := cmp.Diff(want, list.URLs); diff != "" {
		t.Errorf("%s: error %v (-want +got):\n%s", name, err, diff)
	}
	return list
}

func TestURLsThatGoOnPastACommaToAPagesNameStayWhole(t *testing.T) {
	want := []string{"/news/title,123,1.html", "/news/other,456,1.html"}
	list, err := readText(strings.Join(want, "\n"))
	if err != nil || !slices.Equal(list.URLs, want) {
		t.Errorf("got %q, %v", list.URLs, err)
	}
}

func TestEveryFormOfAListGivesTheSameURLs(t *testing.T) {
	for name, text := range map[string]string{
		"plain":                     "<a>\n<b>",
		"untidy":                    "\uFEFF# mine, all\r\n\r\n \"<a>\" \r\n\t<b>\t\r\n<a>\r",
		"a header":                  "URL\n<a>\n<b>\n",
		"an unknown header":         "Seite\n<a>\n<b>\n",
		"numbers and no header":     "<a>,12\n<b>,7\n",
		"titles and no header":      "<a>,Our shop\n<b>,\"Tea, cake\"\n",
		"tabs":                      "<a>\tHome\n<b>\tShop\n",
		"tabs, an empty cell":       "Note\tURL\n\t<a>\nx\t<b>\n",
		"decimal commas":            "<a>;1,5\n<b>;2,25\n",
		"semicolons":                "Seite;CTR\n<a>;1,5 %\n<b>;2\n",
		"bars":                      "id|url\n1|<a>\n2|<b>\n",
		"an empty column":           "<a>,\n<b>,\n",
		"a later column":            "Home,<a>\nShop,<b>\n",
		"spaces after commas":       "Title, URL\nHome, \"<a>\"\nShop, <b>\n",
		"sep":                       "sep=;\n<a>;x\n<b>;y\n",
		"a title and empty rows":    "Pages, by clicks\nSite,https://example.test/\n,\nURL,Clicks\n<a>,1\n,\n<b>,2\n,3\n",
		"visits without a page":     "Landing page,Sessions\n(not set),9\n<a>,1\n(other),3\n<b>,2\n",
		"a total":                   "URL,Clicks\n<a>,1\n<b>,2\nTotal,3\n",
		"two files joined":          "URL,Clicks\n<a>,1\n\uFEFFURL,Clicks\n<b>,2\n",
		"numbered rows":             "#,URL\n1,<a>\n#N/A,<b>\n",
		"a cell of two lines":       "URL,Note\n<a>,\"see\n/other\"\n<b>,\n",
		"stray quotes":              "URL,Title\n\n<a>,\"Best\" bikes\n<b>,12\" wheels\n",
		"a title in Windows-1252":   "URL,Title\n<a>,Caf\xe9\n<b>,x\n",
		"Search Console":            "Top pages,Clicks,Impressions,CTR,Position\n<a>,12,340,3.53%,4.2\n<b>,0,5,0%,9\n",
		"Search Console, in German": "Die häufigsten Seiten,Klicks,CTR\n<a>,12,\"3,5 %\"\n<b>,0,0 %\n",
		"Screaming Frog": "\"Internal - All\"\n\"Address\",\"Content Type\",\"Canonical Link Element 1\"\n" +
			"\"<a>\",\"text/html; charset=UTF-8\",\"<b>\"\n\"<b>\",\"text/html\",\"<b>\"\n",
		"our findings": "rule,url,target\nx,<a>,/gone\ny,<a>,/lost\nz,,\nx,<b>,/gone\n",
		"JSON Lines":   "{\"url\":\"<a>\",\"status\":200}\n{\"url\":\"\"}\n{\"url\":\"<b>\"}\n",
	} {
		file := []byte(expand(text))
		wantURLs(t, name, file, a, b)
		wantURLs(t, name+", in UTF-16", textutil.ToUTF16(file), a, b)
	}
}

func TestAURLKeepsItsPunctuation(t *testing.T) {
	for _, want := range [][]string{
		{"/a,b", "/c"}, {"/", "/news,12"}, {"/", "/map/@52.1,4.3", "/?ids=1,2"}, {"/a;v=1", "/b|c", "/d e"},
		{"/a,b,c", "/d,e"}, {"/links", "/page", "/url"}, {`/?q="x"`}, {"/", "/a", "/go?to=x,/b"},
	} {
		list := wantURLs(t, "a plain list", []byte(strings.Join(want, "\n")), want...)
		if list.Notes != nil {
			t.Errorf("%q has the notes %q", want, list.Notes)
		}
	}
	for _, file := range []string{
		"URL\n/a,1\n/b,2", "\"/a,1\"\n\"/b,2\"", "\"/a,1\",5\n\"/b,2\",6", "/a,1\t5\n/b,2\t6", "URL;N\n/a,1;5\n/b,2;6",
	} {
		wantURLs(t, file, []byte(file), "/a,1", "/b,2")
	}
}

func TestWhatCannotBeReadIsExplained(t *testing.T) {
	var archive bytes.Buffer
	zipped := zip.NewWriter(&archive)
	if _, err := zipped.Create("Pages.csv"); err != nil || zipped.Close() != nil {
		t.Fatal("cannot make an archive")
	}
	for file, want := range map[string]string{
		"\n# none":                       "lists no URLs",
		"Query,Clicks\nbikes,3":          "lists no URLs",
		"/a\nabout":                      `line 2: "about" does not start with`,
		"example.test/a\n/b":             `line 1: "example.test/a" does not start with`,
		"example.test/a\nexample.test/b": `line 1: "example.test/a" does not start with`,
		"URL,N\n/a,\"1\n2\"\nb,2\n/c,3":  `line 4: "b" does not start with`,
		"URL,N\n/a,\"1\nb,2\n/c,3":       `line 3: "b" does not start with`,
		"/a\nhttp//example.test/b":       "did you mean http://example.test/b?",
		"/caf\xe9":                       "line 1: the URL is not UTF-8",
		"/\x00a\x00\n\x00":               "not text in UTF-8",
		"/red,green\n/blue,black":        `line 1: cannot tell whether the URL is "/red"`,
		"/?ids=1,2\n/?ids=3,4":           "cannot tell",
		"/a,12\n/b\n/c,7":                "cannot tell",
		"/a 12\n/b 7":                    "part columns by tabs or commas",
		"source,target\n/a,/b":           `columns 1 ("source") and 2 ("target") each hold URLs`,
		`{"source":"/a"}`:                `line 1 is not a JSON object with a "url"`,
		"\xd0\xcf\x11\xe0":               "save it as xlsx",
		"PK\x03\x04":                     "no sound xlsx workbook",
		archive.String():                 "unpack it",
	} {
		if list, err := Read([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q and the error %v, want %q", file, list.URLs, err, want)
		}
	}
}

func TestNotesSayWhatWasReadAndPassedOver(t *testing.T) {
	for file, want := range map[string][]string{
		"N,URL\n1,/a\n2,Total": {`read 1 URL from column 2 ("URL")`, `passed over 1 line, from line 3: "Total"`},
		"about\n/a":            {`passed over 1 line, from line 1: "about"`},
		"/a,12":                {"read 1 URL from column 1"},
	} {
		if diff := cmp.Diff(want, wantURLs(t, file, []byte(file), "/a").Notes); diff != "" {
			t.Errorf("%q (-want +got):\n%s", file, diff)
		}
	}
}

// workbook makes a sheet of each text, whose cells are parted by commas. One that starts "hidden" is so.
func workbook(t *testing.T, sheets ...string) []byte {
	book := excelize.NewFile()
	for i, text := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		if _, err := book.NewSheet(name); err != nil {
			t.Fatal(err)
		}
		for j, line := range strings.Split(expand(text), "\n") {
			if err := book.SetSheetRow(name, fmt.Sprint("A", j+1), new(strings.Split(line, ","))); err != nil {
				t.Fatal(err)
			}
		}
		if err := book.SetSheetVisible(name, !strings.HasPrefix(text, "hidden")); err != nil {
			t.Fatal(err)
		}
	}
	file, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestAWorkbookIsReadFromTheSheetsWithURLs(t *testing.T) {
	for name, sheets := range map[string][]string{
		"no header":      {"<a>\n<b>"},
		"set in":         {"Report\n\n,Title,Address\n,Home,<a>\n\n,Shop,<b>"},
		"Search Console": {"Top queries,Clicks\nbikes,3", "Top pages,Clicks\n<a>,1\n<b>,2", "Filter,Value\nPage,/shop/"},
		"continued":      {"url,final_url\n<a>,/x", "url,final_url\n<b>,/y", "hidden,url\n,/old"},
	} {
		wantURLs(t, name, workbook(t, sheets...), a, b)
	}
	_, err := Read(workbook(t, "URL\n<a>\n\noops\n<b>"))
	if err == nil || !strings.HasPrefix(err.Error(), `sheet "Sheet1": row 4: "oops"`) {
		t.Errorf("got the error %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("\uFEFF# mine\r\n \"https://example.test/a\" \r/b\t\n")
	f.Add("sep=;\nURL;x\n\n/a;\"b\n/c;\"")
	f.Add("\xff\xfe/\x00\x00\xd8")
	f.Fuzz(func(t *testing.T, file string) {
		list, err := Read([]byte(file))
		if (err == nil) != (len(list.URLs) > 0) {
			t.Errorf("got %q and the error %v", list.URLs, err)
		}
		for _, url := range list.URLs {
			if !isURL(url) || strings.ContainsAny(url, "\t\n") {
				t.Errorf("got %q", url)
			}
		}
	})
}
