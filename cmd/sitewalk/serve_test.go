package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

const testToken = "a-token-for-the-tests"

func TestServeAccess(t *testing.T) {
	password := func(text string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+text)) }
	for _, test := range []struct {
		token, host, origin, authorization string
		want                               int
	}{
		{host: "127.0.0.1:8080", want: 200},
		{host: "[::1]:8080", want: 200},
		{host: "LocalHost:9000", origin: "http://localhost:9000", want: 200},
		{host: "seo.example", origin: "https://seo.example", want: 200},
		{host: "127.0.0.1:8080", origin: "https://seo.example", want: 200},
		{host: "rebound.example:8080", want: 421},
		{host: "localhost.rebound.example", want: 421},
		{host: "127.0.0.1.rebound.example", want: 421},
		{host: "", want: 421},
		{host: "localhost:8080", origin: "http://localhost:3000", want: 403},
		{host: "localhost:8080", origin: "https://other.example", want: 403},
		{host: "localhost:8080", origin: "null", want: 403},
		{token: testToken, host: "192.0.2.1", authorization: password(testToken), want: 200},
		{token: testToken, host: "192.0.2.1", authorization: "bearer " + testToken, want: 200},
		{token: testToken, host: "rebound.example", authorization: password(testToken), want: 421},
		{token: testToken, host: "localhost", want: 401},
		{token: testToken, host: "localhost", authorization: password(""), want: 401},
		{token: testToken, host: "localhost", authorization: password(testToken + "s"), want: 401},
		{token: testToken, host: "localhost", authorization: "Bearer " + testToken[:16], want: 401},
	} {
		_, access, err := (&serveFlags{listen: "127.0.0.1:0", hosts: []string{"SEO.example:443"}}).access(test.token)
		if err != nil {
			t.Fatal(err)
		}
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil), httptest.NewRecorder()
		r.Host = test.host
		r.Header = http.Header{"Origin": {test.origin}, "Authorization": {test.authorization}}
		access.guard(testsite.Status(http.StatusOK)).ServeHTTP(w, r)
		if asks := w.Header().Get("WWW-Authenticate") != ""; w.Code != test.want || asks != (test.want == 401) {
			t.Errorf("%+v: got %d and %v", test, w.Code, w.Header())
		}
	}
}

func TestServeNeedsATokenBeyondLoopback(t *testing.T) {
	for address, needsToken := range map[string]bool{
		"127.0.0.1:8080": false, "[::1]:8080": false, ":8080": true, "0.0.0.0:8080": true, "[::]:8080": true, "192.0.2.1:8080": true,
	} {
		flags := &serveFlags{listen: address}
		if _, _, err := flags.access(""); (err != nil) != needsToken {
			t.Errorf("%s without a token: %v", address, err)
		}
		if _, _, err := flags.access(testToken); err != nil {
			t.Errorf("%s with a token: %v", address, err)
		}
	}
}

func TestServeRefusesBadUsageBeforeItMakesADatabase(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range []struct{ token, flags, want string }{
		{"", "--listen 8080", "an address with a port"},
		{"", "--listen=", "an address with a port"},
		{"", "--allow-host https://seo.example/", "takes a host name"},
		{"hunter2", "", "at least 16 characters"},
	} {
		t.Setenv(tokenVariable, test.token)
		code, _, stderr := command(t, "", strings.Fields("serve --listen 127.0.0.1:0 "+test.flags)...)
		wantText(t, stderr, test.want)
		if code != exitUsage || strings.Contains(stderr, "hunter2") {
			t.Errorf("%+v: exit code %d: %s", test, code, stderr)
		}
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it left %v", files)
	}
}

// dashboardServer is "sitewalk serve" with the tests' token.
type dashboardServer struct {
	t *testing.T
	serving
	// stop ends it as Ctrl-C does, and returns its log.
	stop func() string
}

func startDashboard(t *testing.T, flags string) *dashboardServer {
	t.Helper()
	t.Setenv(tokenVariable, testToken)
	ctx, interrupt := context.WithCancel(t.Context())
	output, stdout := io.Pipe()
	var log strings.Builder
	exited := make(chan int)
	go func() {
		code := run(ctx, strings.Fields("serve --listen 127.0.0.1:0 --json --log-level debug "+flags), nil, stdout, &log)
		stdout.CloseWithError(io.EOF)
		exited <- code
	}()
	server := &dashboardServer{t: t, stop: sync.OnceValue(func() string {
		interrupt()
		if code := <-exited; code != 0 {
			t.Errorf("exit code %d: %s", code, log.String())
		}
		return log.String()
	})}
	t.Cleanup(func() { server.stop() })
	if err := json.NewDecoder(output).Decode(&server.serving); err != nil {
		t.Fatal(err)
	}
	return server
}

// request returns the status and the body of the page that an address leads to.
func (s *dashboardServer) request(method, address, form, token string) string {
	s.t.Helper()
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+address, strings.NewReader(form))
	if err != nil {
		s.t.Fatal(err)
	}
	r.SetBasicAuth("", token)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Close = true
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	return response.Status + "\n" + string(body)
}

func TestServeQueuesCrawlsAndRunsThemUnlessToldNotTo(t *testing.T) {
	site := serve(t, demo.Handler())
	idle := startDashboard(t, "--no-crawl")
	wantText(t, idle.request(http.MethodGet, "", "", "a guess"), "401 Unauthorized")
	wantText(t, idle.request(http.MethodGet, "elsewhere/", "", testToken), "404 Not Found")
	wantText(t, idle.request(http.MethodPost, "add", "profile=audit&robots=on&url="+site, testToken), "200 OK", "Queued")
	if log := idle.stop(); !strings.Contains(log, "site added") ||
		strings.Contains(log, "crawl started") || strings.Contains(log, testToken) {
		t.Errorf("the log is:\n%s", log)
	}

	working := startDashboard(t, "")
	for deadline := time.Now().Add(time.Minute); !strings.Contains(working.request(http.MethodGet, "", "", testToken), ">Complete<"); {
		time.Sleep(20 * time.Millisecond)
		if time.Now().After(deadline) {
			t.Fatalf("the site was not crawled:\n%s", working.stop())
		}
	}
	working.stop()
	wantText(t, succeed(t, "findings"), "link.broken")
}
