//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
)

func TestCommandsAnswerBehindPgBouncerAsOnSQLite(t *testing.T) {
	wantAnswersAsOnSQLite(t, pgtest.Bouncer(t))
}

func TestTheServiceRunsBehindPgBouncer(t *testing.T) {
	url := pgtest.Bouncer(t)
	db := " --db " + url
	site := serve(t, demo.Handler())
	succeed(t, "site add "+site+db)
	for _, line := range []string{"worker", "serve --listen 127.0.0.1:0", "worker"} {
		succeed(t, "site crawl "+site+db)
		running := start(t, "", line+db)
		running.awaitLog("job ended")
		if log := running.terminate(); strings.Contains(log, "SQLSTATE") {
			t.Errorf("%s logged: %s", line, log)
		}
	}
	if crawls := succeed(t, "crawls --json"+db); strings.Count(crawls, `"complete": true`) != 3 {
		t.Errorf("want three complete crawls, got %s", crawls)
	}
	wantText(t, succeed(t, "site list"+db), strings.TrimPrefix(strings.TrimSuffix(site, "/"), "http://"))
	succeed(t, "site remove --yes "+site+db)

	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	for range 8 { // The pooler gives each query the next of its connections.
		results, err := conn.Exec(t.Context(), "SELECT pg_listening_channels()").ReadAll()
		if err != nil || len(results[0].Rows) > 0 {
			t.Fatalf("a connection was left listening, or else: %v", err)
		}
	}
}
