package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// TestMain lets a test run the command as a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("SITEWALK_TEST_AS_COMMAND") != "" {
		main()
	}
	_ = os.Unsetenv(cruxKeyVariable) // A developer's own key must not take a test beyond loopback.
	os.Exit(m.Run())
}

func command(t *testing.T, stdin string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, errOut bytes.Buffer
	code = run(t.Context(), args, strings.NewReader(stdin), &out, &errOut)
	return code, out.String(), errOut.String()
}

// succeed runs a command line that must work, and returns its output.
func succeed(t *testing.T, line string) string {
	t.Helper()
	code, stdout, stderr := command(t, "", strings.Fields(line)...)
	if code != 0 {
		t.Fatalf("sitewalk %s: exit code %d: %s", line, code, stderr)
	}
	return stdout
}

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("the output lacks %q:\n%s", want, got)
		}
	}
}

func decode[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		values = append(values, value)
	}
	return values
}

// serve serves a site on loopback, and moves the test to an empty folder.
func serve(t *testing.T, handler http.Handler) string {
	t.Chdir(t.TempDir())
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestDemoFindsItsFaultsAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	wantText(t, succeed(t, "demo"), "Crawl 2 of demo: 20 pages", "2 redirected, 3 broken, 1 not HTML, 1 disallowed", "16 URLs in 1 file",
		"3 targets, linked from 20 pages",
		"- Links to /delivery-and-returns, which answers HTTP 404 Not Found, in the footer of every page (/guides/ and 19 more)",
		"Redirect chains  1\n", "Orphans          1 page, unless linked from a URL that was disallowed", "2 pages in 1 group", "5  ■■■ 1\n")
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
}

func TestExport(t *testing.T) {
	url := serve(t, demo.Handler())
	succeed(t, "crawl "+strings.TrimPrefix(url, "http://"))
	rows := map[string]map[string]json.RawMessage{}
	for _, row := range decode[map[string]json.RawMessage](t, strings.ReplaceAll(succeed(t, "export pages"), url, "")) {
		rows[string(row["url"])] = row
	}
	columns := strings.Fields("url final_url outcome reason status redirects title description h1 indexable word_count in_sitemap " +
		"depth inbound outbound broken_links link_score duplicate_group")
	for _, want := range []string{
		`"/shop/"|"/shop/"|"ok"|""|200|0|"Our bicycles | Millrace Cycles"|"Two steel bicycles, ` +
			`built to order in four sizes."|"Our bicycles"|true|36|true|1|19|9|["/delivery-and-returns"]|100|null`,
		`"/servicing"|"/repairs/"|"redirect"|""|301|2|""|""|""|false|0|false|null|null|null|[]|null|null`,
	} {
		var got []string
		for _, column := range columns {
			got = append(got, string(rows[strings.Split(want, "|")[0]][column]))
		}
		if got := strings.Join(got, "|"); got != want {
			t.Errorf("got the row\n%s, want\n%s", got, want)
		}
	}
	table, err := csv.NewReader(strings.NewReader(succeed(t, "export pages --format csv"))).ReadAll()
	if err != nil || len(table) != len(rows)+1 || len(rows) != 32 || !slices.Equal(table[0][:len(columns)], columns) {
		t.Errorf("CSV has %d rows against %d, error %v", len(table), len(rows), err)
	}
	wantText(t, strings.ReplaceAll(succeed(t, "export links --format csv"), url, ""),
		"source,target,anchor,rel,region,position,internal,nofollow,kind,fragment,href\n/,/,Millrace Cycles,,header,1,true,false,a,,\n",
		"\n/,/shop/city-bike,city bike,,main,9,true,false,a,,/shop/city-bike?utm_source=home\n")
}

func TestASitesTextStaysText(t *testing.T) {
	url := serve(t, testsite.HTML(`<title>=1+1</title><h1>@a, "b"</h1>`))
	succeed(t, "crawl "+url)
	wantText(t, succeed(t, "export pages --format csv"), `,'=1+1,,"'@a, ""b""",`)
	wantText(t, succeed(t, "export pages"), `"title":"=1+1"`)
	if _, out, _ := command(t, "User-agent: *\nDisallow \x1b[2J\u202e: /", "robots", "/", "--file",
		"-"); !strings.HasPrefix(out, "disallowed") || strings.ContainsAny(out, "\x1b\u202e") {
		t.Errorf("got %q", out)
	}
}

func TestHistory(t *testing.T) {
	url := serve(t, demo.Handler())
	succeed(t, "crawl "+url)
	wantText(t, succeed(t, "crawl "+url), "Crawl 2 of", "Unchanged        20 pages")
	succeed(t, "crawl "+url)
	wantText(t, succeed(t, "crawl --max-pages 3 "+url), "Incomplete: it reached the page limit", "Orphans          unknown")
	if code, _, _ := command(t, "", "crawl", url+"/missing", "--site", "typo"); code != exitFailed {
		t.Errorf("a missing start page gave exit code %d", code)
	}
	for flags, want := range map[string]int{"": 3, "--crawl 1": 23, "--site " + url: 3} {
		if got := strings.Count(succeed(t, "export pages "+flags), `"outcome":"ok"`); got != want {
			t.Errorf("export pages %s has %d pages, want %d", flags, got, want)
		}
	}
	wantText(t, succeed(t, "prune --keep 2 --keep-html 1"), "Deleted 1 crawl of", "HTML of 1 other")
	wantText(t, succeed(t, "delete --crawl 4 --json"), `"deleted": [`)
	wantText(t, succeed(t, "crawls"), "finished, HTML dropped", "failed")
	var got []string
	for _, crawl := range decode[[]storage.Crawl](t, succeed(t, "crawls --json"))[0] {
		got = append(got, fmt.Sprint(crawl.ID, crawl.State))
	}
	if diff := cmp.Diff([]string{"3finished", "2finished", "1failed"}, got); diff != "" {
		t.Errorf("crawls (-want +got):\n%s", diff)
	}

	succeed(t, "crawl --site second "+url)
	if code, _, stderr := command(t, "", "export", "pages"); code != exitUsage || !strings.Contains(stderr, "choose one with --site") {
		t.Errorf("with two sites: exit code %d, %s", code, stderr)
	}
}

func TestFlagsReachTheRequests(t *testing.T) {
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		testsite.HTML("<title>"+r.UserAgent()+r.Header.Get("X-Key")+"</title><a href=/unlisted>")(w, r)
	}))
	code, stdout, stderr := command(t, "/a\n"+url+"/b", "crawl", url, "--urls",
		"-", "--agent", "MyBot", "--header", "X-Key: !", "--json", "--quiet")
	if code != 0 || stderr != "" || decode[storage.Crawl](t, stdout)[0].Counts.OK != 2 {
		t.Errorf("exit code %d, %s%s", code, stdout, stderr)
	}
	wantText(t, succeed(t, "export pages"), `"title":"MyBot!"`)
}

func TestRobots(t *testing.T) {
	url := serve(t, demo.Handler())
	if err := os.WriteFile("robots.txt", []byte("User-agent: GPTBot\nDisallow: /*utm_\nDisallow: /café"), 0o600); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		url + "/basket/1 --agent Googlebot/2.1": "disallowed for Googlebot by line 2: Disallow: /basket\n",
		url + "/shop/":                          "allowed for SitewalkBot, as no rule matches\n",
		"example.test/?utm_source=a --agent gptbot --file robots.txt": "disallowed for gptbot by line 2: Disallow: /*utm_\n",
		"/café --agent GPTBot --file robots.txt":                      "disallowed for GPTBot by line 3: Disallow: /café\n",
	} {
		if got := succeed(t, "robots "+args); got != want {
			t.Errorf("robots %s: got %q, want %q", args, got, want)
		}
	}
	wantText(t, succeed(t, "robots --json "+url+"/basket"), `"allowed": false`, `"number": 2`)
}

func TestBadInputGetsOneLineAndLosesNothing(t *testing.T) {
	url := serve(t, demo.Handler())
	const notes = "these are my notes"
	if err := os.WriteFile("notes.txt", []byte(notes), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"crawl":                                                "2 crawl needs a URL",
		"crawl ftp://example.test":                             "2 its scheme is ftp",
		"crawl http://":                                        "2 is not a web address",
		"crawl URL --max-pages -1":                             "2 cannot be negative",
		"crawl URL --max-depth many":                           "2 not a whole number",
		"crawl URL --timeout -1s":                              "2 cannot be negative",
		"crawl URL --profile fast":                             `2 "fast" is not one of`,
		"crawl URL --include (":                                "2 missing closing )",
		"crawl URL --urls notes.txt":                           "2 notes.txt: line 1",
		"crawl URL --db mysql://me:secret@":                    "2 no adapter for mysql://",
		"crawl URL --nonsense":                                 "2 unknown flag",
		"nonsense":                                             "2 unknown command",
		"export nonsense":                                      "2 export takes pages, links, assets, outside, findings, content or passages",
		"export pages --format pdf":                            "2 --format takes jsonl, csv or xlsx",
		"crawl URL --fail-on fatal":                            "2 not error, warning or notice",
		"crawl URL --only-new":                                 "2 --only-new needs --fail-on",
		"crawl URL --disable title.lng":                        `2 "title.lng" is neither`,
		"crawl URL --threshold title=70":                       `2 none named "title"`,
		"crawl URL --threshold thin_words=1.5":                 "2 not a whole number",
		"crawl URL --threshold thin_words=0":                   "2 not a number above 0",
		"crawl URL --vitals-device watch":                      "2 phone, desktop, tablet or all",
		"crawl URL --report no/such.html":                      "2 there is no folder no",
		"crawl URL --report sitewalk.db":                       "2 would overwrite the database",
		"crawl URL --db :memory: --baseline 1":                 "2 has no crawl 1",
		"rules nonsense":                                       "2 no rule or group",
		"fix":                                                  "2 fix needs open, waive",
		"fix nonsense":                                         "2 fix takes open, waive",
		"fix waive title.long --reason x":                      "2 needs --reason and --until",
		"fix waive title.long --until soon":                    "2 not a date",
		"audit --vitals":                                       "2 needs a Chrome UX Report API key",
		"help nonsense":                                        "2 there is no command",
		"crawl URL --header a(:b":                              "2 cannot be sent",
		"robots URL --agent Mozilla/5.0(compatible;Googlebot)": "2 such as Googlebot",
		"robots URL --agent=":                                  "2 such as Googlebot",
		"export pages --db :memory:":                           "2 keeps nothing",
		"prune":                                                "2 prune needs --keep",
		"crawl URL --profile site-read":                        "1 an IP address cannot be verified",
		"crawl URL --db notes.txt":                             "1 notes.txt: it is not a SQLite database",
		"crawl URL --db no/such.db":                            "1 the folder no does not exist",
		"crawl URL/gone --db :memory:":                         "1 /gone: there is no such page: HTTP 404 Not Found",
		"export pages":                                         "1 there is no database sitewalk.db",
		"robots URL --file none.txt":                           "1 none.txt",
	} {
		code, stdout, stderr := command(t, "", strings.Fields(strings.ReplaceAll(line, "URL", url))...)
		if fmt.Sprint(code) != want[:1] || stdout != "" || !strings.Contains(stderr, want[2:]) ||
			strings.Count(stderr, "\n") != 1 || strings.Contains(stderr, "secret") {
			t.Errorf("sitewalk %s: got exit code %d, output %q and the error %q; want %s", line, code, stdout, stderr, want)
		}
	}
	files, _ := os.ReadDir(".")
	if kept, _ := os.ReadFile("notes.txt"); len(files) != 1 || string(kept) != notes {
		t.Errorf("the folder has %v, and the notes say %q", files, kept)
	}
}

func TestADeadHostFailsAndKeepsEarlierCrawls(t *testing.T) {
	t.Chdir(t.TempDir())
	server := httptest.NewServer(demo.Handler())
	succeed(t, "crawl "+server.URL)
	before := succeed(t, "export pages")
	server.Close()
	if code, _, stderr := command(t, "", "crawl", server.URL); code != exitFailed ||
		!strings.Contains(stderr, "refused") || strings.Count(stderr, "\n") != 1 {
		t.Errorf("got exit code %d and %q", code, stderr)
	}
	if succeed(t, "export pages") != before {
		t.Error("the export has changed")
	}
}

// The figures are those of an independent reading of Debian's postgresql-doc-15. Its
// updates add a page of release notes now and then.
func TestThePostgreSQLManual(t *testing.T) {
	url := testsite.RealSite(t, "SITEWALK_POSTGRES_MANUAL")
	t.Chdir(t.TempDir())
	crawl := decode[storage.Crawl](t, succeed(t, "crawl --json "+url))[0]
	s := crawl.Summary
	if !crawl.Complete || crawl.Counts.Total() != crawl.Counts.OK ||
		s.BrokenTargets != 0 || len(s.PagesByDepth) != 3 || s.Unreachable != 0 {
		t.Fatalf("got %+v and %+v", crawl.Counts, s)
	}
	for _, figure := range []struct {
		name             string
		got, want, slack float64
	}{
		{"pages at depth 1", float64(s.PagesByDepth[1]), 111, 0},
		{"pages at depth 2", float64(s.PagesByDepth[2]), 1058, 10},
		{"the second page's inbound links", float64(s.BestLinked[1].Inbound), 188, 1},
		{"its link score", s.BestLinked[1].LinkScore, 12.7, 0.15},
	} {
		if figure.got < figure.want-figure.slack || figure.got > figure.want+figure.slack {
			t.Errorf("%s: got %v, want %v", figure.name, figure.got, figure.want)
		}
	}
	if got := s.BestLinked[0].URL + " " + s.BestLinked[1].URL; got != url+"index.html "+url+"sql-commands.html" {
		t.Errorf("the best linked pages are %s", got)
	}
}
