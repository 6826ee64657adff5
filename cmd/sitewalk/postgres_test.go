package main

import (
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/agenttest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
)

// wantNoSchema checks that nothing of sitewalk's has been made in a database.
func wantNoSchema(t *testing.T, db string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), db)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	var exists bool
	if err := conn.QueryRow(t.Context(), `SELECT to_regnamespace('sitewalk') IS NOT NULL`).Scan(&exists); err != nil || exists {
		t.Errorf("the schema exists: %t, error %v", exists, err)
	}
}

// passwordOf returns the password in a URL, or else what no output has.
func passwordOf(t *testing.T, db string) string {
	t.Helper()
	u, err := url.Parse(db)
	if err != nil {
		t.Fatal(err)
	}
	password, _ := u.User.Password()
	if len(password) < 12 { // One such as "postgres" is in any output.
		return "\x00"
	}
	return password
}

// timings are what two runs of a command may differ in.
var timings = regexp.MustCompile(
	`\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\d+ \w+ \d{4}|\d\d:\d\d|[\d.]+ ?(ms|µs|s)\b|"\w*(_ms|elapsed|first_byte)": ?[\d.]+`)

func TestCommandsAnswerOnPostgresAsOnSQLite(t *testing.T) {
	wantAnswersAsOnSQLite(t, strings.Replace(pgtest.URL(t), "postgres://", "postgresql://", 1))
}

func wantAnswersAsOnSQLite(t *testing.T, db string) {
	t.Helper()
	site := serve(t, demo.Handler())
	for _, line := range []string{
		"crawl SITE", "crawl SITE", "crawls", "audit", "findings", "report audit.html", "summary",
		"export pages", "export links", "export findings", "changes", "facts",
		"pages", "page SITE/shop/", "links SITE/shop/", "orphans", "anchors",
		"search steel", "embed", "search bicycle --semantic", "similar SITE/shop/", "suggest", "topics", "fix list", "recheck", "cancel",
		"opt-out add example.test", "opt-out list", "opt-out remove example.test", "domain list", "checks SITE", "probe SITE",
		"prune --keep 1", "crawls", "export pages --site absent", "delete --crawl 2", "export pages", "demo",
	} {
		answer := func(db string) (int, string) {
			code, stdout, stderr := command(t, "", append(strings.Fields(strings.ReplaceAll(line, "SITE", site)), "--db", db)...)
			if code == exitUsage {
				t.Fatalf("sitewalk %s: %s", line, stderr)
			}
			if code == 0 && line == "demo" { // It has a new port each time.
				return code, ""
			}
			return code, stdout + stderr
		}
		wantCode, want := answer("crawls.db")
		code, got := answer(db)
		if strings.Contains(got, passwordOf(t, db)) {
			t.Errorf("sitewalk %s printed the password", line)
		}
		got = strings.NewReplacer("'"+database.Name(db)+"'", "crawls.db", database.Name(db), "crawls.db").Replace(got)
		if diff := gocmp.Diff(timings.ReplaceAllString(want, ""), timings.ReplaceAllString(got, "")); diff != "" || code != wantCode {
			t.Errorf("sitewalk %s: exit code %d, want %d (-SQLite +PostgreSQL):\n%s", line, code, wantCode, diff)
		}
	}
}

func TestReadingCreatesNothingInPostgres(t *testing.T) {
	db := pgtest.URL(t)
	site := serve(t, demo.Handler())
	for _, line := range []string{
		"crawls", "export pages", "search bell", "report audit.html", "opt-out list", "domain list", "probe " + site,
	} {
		code, stdout, stderr := command(t, "", append(strings.Fields(line), "--db", db)...)
		if code != exitFailed || stdout != "" || !strings.Contains(stderr, database.Name(db)+" has no sitewalk schema") {
			t.Errorf("sitewalk %s: exit code %d, %q, %q", line, code, stdout, stderr)
		}
	}
	wantNoSchema(t, db)
}

func TestMCPAwaitsItsSchemaInPostgres(t *testing.T) {
	db := pgtest.URL(t)
	site, crawl := serveKitchen(t)
	session := mcpProcess(t, "--db", db)
	for _, call := range agenttest.Calls {
		call.Want = []string{"There is no crawl yet*sitewalk crawl URL --db " + shellWord(database.Name(db))}
		call.Check(t, session, site, true)
	}
	wantNoSchema(t, db)
	crawl("--db " + db)
	agenttest.Exercise(t, session, site)
}

func TestAFailureToConnectNamesItsCauseAndNoPassword(t *testing.T) {
	server := pgtest.Start(t)
	right := server.URL()
	password := passwordOf(t, right)
	for db, want := range map[string]string{
		strings.Replace(right, password, password+"x", 1):                 `password authentication failed for user "postgres"`,
		strings.Replace(right, ":"+password, "", 1) + "&password=hunter2": "password authentication failed",
		strings.Replace(right, "/postgres?", "/absent?", 1):               `database "absent" does not exist`,
	} {
		wantRefusal(t, db, exitFailed, want, password)
	}
	server.Stop(t)
	wantRefusal(t, right, exitFailed, "connection refused", password)
}

// wantRefusal checks what each way of opening a database says to a --db that is wrong.
func wantRefusal(t *testing.T, db string, wantCode int, want, password string) {
	t.Helper()
	for _, line := range []string{"opt-out add example.test", "opt-out list", "crawls", "mcp"} {
		code, stdout, stderr := command(t, "", append(strings.Fields(line), "--db", db)...)
		if code != wantCode || stdout != "" || !strings.Contains(stderr, want) ||
			strings.Contains(stderr, password) || strings.Contains(stderr, "hunter") {
			t.Errorf("sitewalk %s --db %s: exit code %d, %q, %q; want %q", line, db, code, stdout, stderr, want)
		}
	}
}

func TestAMistypedDatabaseURLIsNotQuoted(t *testing.T) {
	t.Chdir(t.TempDir())
	// Should one be accepted after all, the server that it reaches is the test's own.
	own, err := url.Parse(pgtest.Start(t).URL())
	if err != nil {
		t.Fatal(err)
	}
	for db, want := range map[string]string{
		"postgres://jo:hunter%zz@HOST/db":                      "write @ / ? #",
		"postgres://jo:hunter2@HOST/db?sslmode=perhaps":        "sslmode is invalid",
		"postgres://HOST/db?password=hunter2&pool_max_conns=0": "pool_max_conns",
		"postgres://HOST/db?password=a&hunter2":                "write @ / ? #",
		"postgres://HOST/hunter2@HOST/db":                      "write @ / ? #",
		"postgres:/jo:hunter2@HOST/db":                         "postgres://USER:PASSWORD@HOST/NAME",
		"host=HOST password=hunter2":                           "postgres://USER:PASSWORD@HOST/NAME",
		"mysql://jo:hunter2@HOST/db":                           "no adapter for mysql://",
	} {
		wantRefusal(t, strings.ReplaceAll(db, "HOST", own.Host), exitUsage, want, "%zz")
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it made %v", files)
	}
}

func TestADatabaseURLInTheWrongPlaceIsQuotedWithoutItsPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, db := range []string{
		"postgres://jo:hunter2@db.test/x", `postgresql://jo:"hunter2@db.test/x`, "postgres://db.test/x?password=hunter2",
	} {
		for _, line := range []string{"DB", "worker DB", "worker -db=DB", "worker --concurrency --db=DB", "site DB", "site crawl DB"} {
			code, _, stderr := command(t, "", strings.Fields(strings.Replace(line, "DB", db, 1))...)
			if code == 0 || strings.Contains(stderr, "hunter") || !strings.Contains(stderr, "db.test/x") {
				t.Errorf("sitewalk %s with %s: exit code %d: %s", line, db, code, stderr)
			}
		}
	}
}
