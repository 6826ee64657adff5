//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/pgtest"
)

func TestCommandsAnswerBehindPgBouncerAsOnSQLite(t *testing.T) {
	wantAnswersAsOnSQLite(t, pgtest.Bouncer(t))
}

func TestTheServiceRunsBehindPgBouncer(t *testing.T) {
	db := " --db " + pgtest.Bouncer(t)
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
}
