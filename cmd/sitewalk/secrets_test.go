package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// decodedDatabase returns every cell of every table, and what it unpacks to if it is packed.
func decodedDatabase(t *testing.T, path string) string {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var content bytes.Buffer
	for _, table := range queryCells(t, db, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
		for _, cell := range queryCells(t, db, fmt.Sprintf("SELECT * FROM %q", table)) {
			unpacked, _ := codec.Content(cell) // Most cells are not packed.
			content.Write(cell)
			content.Write(unpacked)
		}
	}
	return content.String()
}

func queryCells(t *testing.T, db *sql.DB, query string) (cells [][]byte) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	for rows.Next() {
		row := make([][]byte, len(columns))
		targets := make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			t.Fatal(err)
		}
		cells = append(cells, row...)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return cells
}

func TestATokenAndACookieReachNoOutput(t *testing.T) {
	const token, cookie, control = "t0k3nv4lu3abcdef", "c00k13v4lu3abcdef", "c0ntr0lv4lu3abcdef"
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("token") != token || r.URL.Path == "/gone" {
			http.NotFound(w, r)
			return
		}
		page := fmt.Sprintf(`<title>%s %s</title><!-- %s --><a href="/a?token=%[1]s">a</a><a href="/gone?token=%[1]s">gone</a>%[4]s`,
			token, cookie, control, strings.Repeat("<p>Words, so that it is worth compressing.", 50))
		testsite.HTML(page, "Set-Cookie: session="+cookie)(w, r)
	}))
	code, stdout, stderr := command(t, "", "crawl", url+"/?token="+token, "--report", "report.html")
	if code != 0 {
		t.Fatalf("exit code %d: %s", code, stderr)
	}
	wantText(t, stdout, ": 2 pages")
	succeed(t, "similar "+url+"/a?token="+token) // A page is found by the URL that its owner knows.
	report, err := os.ReadFile("report.html")
	if err != nil {
		t.Fatal(err)
	}
	stored := decodedDatabase(t, database.Default)
	if !strings.Contains(stored, "<!-- "+control+" -->") {
		t.Error("the stored HTML was not searched")
	}
	for name, output := range map[string]string{
		"terminal": stdout + stderr, "report": string(report), "database": stored,
		"pages": succeed(t, "export pages --format csv"), "links": succeed(t, "export links --format csv"),
		"findings": succeed(t, "export findings --format csv"),
	} {
		if strings.Contains(output, token) || strings.Contains(output, cookie) || !strings.Contains(output, "***secret_token***") {
			t.Errorf("the %s has a secret, or not its mask:\n%.2000s", name, output)
		}
	}
}
