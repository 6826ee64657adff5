//go:build unix

package main

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func scrape(t *testing.T, url string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s: %v", url, response.Status, err)
	}
	return string(body)
}

func TestWorkerServesItsMetrics(t *testing.T) {
	db := " --db " + pgtest.URL(t)
	routes := testsite.Tree(4, 1)
	routes["/p1"] = testsite.InTurn(testsite.Status(http.StatusTooManyRequests), routes["/p1"])
	succeed(t, "site add "+serveHeld(t, routes, "").url+db)

	worker := start(t, "", "worker --metrics 127.0.0.1:0"+db)
	_, url, _ := strings.Cut(strings.TrimSpace(worker.awaitLog("serving metrics")), "url=")
	worker.awaitLog("job ended")
	wantText(t, scrape(t, url),
		`sitewalk_requests_total{status="2xx"} 4`+"\n", "sitewalk_refusals_total 1\n", `sitewalk_pages_total{outcome="ok"} 4`+"\n",
		`sitewalk_jobs_total{kind="crawl",result="done"} 1`+"\n", "sitewalk_queue_wait_seconds_count 1\n",
		"\nsitewalk_queue_age_seconds ", "\nsitewalk_queue_length ")

	taken := strings.TrimSuffix(strings.TrimPrefix(url, "http://"), "/metrics")
	for address, want := range map[string]int{taken: exitFailed, "9464": exitUsage} {
		if code, _, stderr := command(t, "", strings.Fields("worker --metrics "+address+db)...); code != want ||
			!strings.Contains(stderr, "--metrics") {
			t.Errorf("--metrics %s: exit code %d: %s", address, code, stderr)
		}
	}
	worker.terminate()
}
