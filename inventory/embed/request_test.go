package embed_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

// attempt embeds two texts on a fake clock, and returns the seconds between the requests that it took.
func attempt(t *testing.T, handler http.HandlerFunc) (vectors [][]float32, gaps []int, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var last time.Time
		client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			if !last.IsZero() {
				gaps = append(gaps, int(time.Since(last).Seconds()))
			}
			last = time.Now()
			mu.Unlock()
			handler(w, r)
		}, embed.Config{BaseURL: "https://models.test"})
		vectors, err = client.EmbedDocuments(t.Context(), []string{"soap", "candles"})
	})
	return vectors, gaps, err
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice a client that leaves.
	<-r.Context().Done()
}

func TestRetryWaitsAsLongAsAskedWithinReason(t *testing.T) {
	for name, test := range map[string]struct {
		first http.HandlerFunc
		want  int
	}{
		"502":          {Status(502), 1},
		"hang-up":      {HangUp, 1},
		"half a body":  {Respond(200, `{"data":[`, "Content-Length: 99"), 1},
		"junk":         {Status(429, "Retry-After: soon"), 1},
		"at once":      {embedtest.Throttled.ServeHTTP, 0},
		"seconds":      {Status(429, "Retry-After: 40"), 40},
		"date":         {Status(503, "Retry-After: Sat, 01 Jan 2000 00:00:30 GMT"), 30},
		"500":          {Status(500, "Retry-After: 5"), 5},
		"far too long": {Status(429, "Retry-After: 99999999999999999999"), 120},
	} {
		_, gaps, err := attempt(t, InTurn(test.first, new(embedtest.Server).ServeHTTP))
		if err != nil || !slices.Equal(gaps, []int{test.want}) {
			t.Errorf("%s: got waits of %v and %v, want %d", name, gaps, err, test.want)
		}
	}
}

func TestFailuresAreRetriedOnlyIfThatMayHelp(t *testing.T) {
	backoff := []int{1, 2, 4, 8, 16, 32}
	for _, test := range []struct {
		answer http.HandlerFunc
		want   string
		gaps   []int
	}{
		{
			embedtest.Failure{
				Status: 429, Code: `"rate_limit_exceeded"`, Message: "Slow down.",
			}.ServeHTTP, "rate limit is still exceeded after waiting (HTTP 429: Slow down.)", backoff,
		},
		{embedtest.Failure{Status: 503, Code: "503", Message: "Loading model"}.ServeHTTP, "is failing (HTTP 503: Loading model)", backoff},
		{Respond(502, "<h1>Bad gateway"), "embedding with models.test: the server is failing (HTTP 502)", backoff},
		{HangUp, "did not answer", backoff[:2]},
		{neverAnswer, "did not answer", nil},
		{embedtest.NoQuota.ServeHTTP, "no credit or quota left", nil},
		{
			embedtest.Failure{
				Status: 429, Type: "insufficient_quota", Code: `"credit_balance_exhausted"`,
			}.ServeHTTP, "no credit or quota left", nil,
		},
		{(&embedtest.Server{Key: "other"}).ServeHTTP, "refused the API key (HTTP 401)", nil},
		{(&embedtest.Server{Models: []string{"other"}}).ServeHTTP, `has no model "text-embedding-3-small"`, nil},
		{http.NotFound, "the base URL, which usually ends in /v1, is wrong (HTTP 404)", nil},
		{Respond(400, `{"error":"Pooling type\u001b\n'none'"}`), "refused the request (HTTP 400: Pooling type 'none')", []int{0}},
		{embedtest.Failure{Status: 400, Type: "insufficient_quota"}.ServeHTTP, "no credit or quota left", nil},
		{Status(403), "refused the request (HTTP 403)", nil},
		{Status(500), "the server is failing (HTTP 500)", append([]int{0}, backoff...)},
		{embedtest.Failure{Status: 501, Message: "No embeddings."}.ServeHTTP, "No embeddings.", nil},
		{Respond(200, `{"error":{"message":"No model is loaded."}}`), "No model is loaded.", nil},
		{Status(307, "Location: https://models.test/elsewhere"), "redirects, which is not followed", nil},
		{Status(302, "Location: https://elsewhere.test/"), "redirects, which is not followed", nil},
	} {
		_, gaps, err := attempt(t, test.answer)
		wantFailure(t, err, test.want)
		wantSame(t, test.want, gaps, test.gaps)
	}
}

func TestAMissingKeyIsNotCalledWrong(t *testing.T) {
	server := &embedtest.Server{}
	client := server.Client(t, embed.Config{})
	server.Key = apiKey
	_, err := client.EmbedQuery(t.Context(), "soap")
	wantFailure(t, err, "the server needs an API key")
}

func TestAnEchoedKeyIsNotRepeated(t *testing.T) {
	answers := []http.HandlerFunc{
		Raw(apiKey + "\r\n\r\n"), Status(302, "Location: http://[/"+apiKey), Respond(200, `{"data":"`+apiKey+`"}`),
	}
	for _, echo := range []string{apiKey, url.QueryEscape(apiKey), `sk-test\/0123\u002B456789abcdef`, strings.Repeat("x", 185) + apiKey} {
		for _, status := range []int{200, 400, 401, 404, 429, 500} {
			answers = append(answers, embedtest.Failure{Status: status, Message: echo}.ServeHTTP)
		}
	}
	for _, answer := range answers {
		if _, _, err := attempt(t, answer); err == nil || strings.Contains(fmt.Sprintf("%v %#[1]v", err), "0123") {
			t.Errorf("got %v", err)
		}
	}
}

func TestCancellingEndsARequestOrAWait(t *testing.T) {
	for _, answer := range []http.HandlerFunc{neverAnswer, Status(429, "Retry-After: 100")} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			client := clientOf(t, answer, embed.Config{BaseURL: "https://models.test"})
			done := make(chan error, 1)
			go func() {
				_, err := client.EmbedQuery(ctx, "soap")
				done <- err
			}()
			synctest.Wait()
			cancel()
			synctest.Wait()
			if len(done) == 0 {
				t.Error("it is still waiting")
			}
			if err := <-done; !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAnswersAreReadInEitherEncoding(t *testing.T) {
	vectors, _, err := attempt(t, Text(`{"error": null, "new": {}, "data": [
		{"index": 1, "embedding": "AACAPwAAIME="},
		{"index": 0, "embedding": [ 1, -2.5E-1 ]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, "vectors", vectors, [][]float32{{1, -0.25}, {1, -10}})
}

func TestAWrongAnswerIsAnError(t *testing.T) {
	second := func(item string) string { return `{"data":[{"index":0,"embedding":[1,2]},` + item + `]}` }
	const notFinite = "vector 1 is not a list of finite numbers"
	for _, test := range []struct{ body, want string }{
		{"<html>", "is the base URL right?"},
		{`[{"index":0,"embedding":[1,2]}]`, "not in OpenAI's form"},
		{second(`{"index":"1","embedding":[1,2]}`), "data.index has the wrong type"},
		{second(`{"index":1,"embedding":[1,NaN]}`), "not JSON: invalid character 'N'"},
		{`{}`, "has 0 vectors for 2 texts"},
		{second(`{},{}`), "has 3 vectors for 2 texts"},
		{second(`{"embedding":[1,2]}`), "index 0 is out of range or repeated"},
		{second(`{"index":2,"embedding":[1,2]}`), "index 2"},
		{second(`{"index":-1,"embedding":[1,2]}`), "index -1"},
		{second(`{"index":1,"embedding":[1]}`), "differ in length"},
		{second(`{"index":1}`), notFinite},
		{second(`{"index":1,"embedding":[]}`), notFinite},
		{second(`{"index":1,"embedding":[1,null]}`), notFinite},
		{second(`{"index":1,"embedding":[1,1e99]}`), notFinite},
		{second(`{"index":1,"embedding":[[1,2]]}`), notFinite},
		{second(`{"index":1,"embedding":"AACAPwAAwH8="}`), notFinite},
		{second(`{"index":1,"embedding":"AACAPwAAgH8="}`), notFinite},
		{second(`{"index":1,"embedding":"AACAPwAAIMEA"}`), notFinite},
		{second(`{"index":1,"embedding":[1,2]}`) + strings.Repeat(" ", 1<<20), "over 1,048,576 bytes"},
	} {
		vectors, gaps, err := attempt(t, Text(test.body))
		wantFailure(t, err, test.want)
		if vectors != nil || gaps != nil {
			t.Errorf("%.80s: got %v after waits of %v", test.body, vectors, gaps)
		}
	}
}
