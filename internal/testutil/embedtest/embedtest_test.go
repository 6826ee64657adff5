package embedtest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func post(t *testing.T, server *Server, fields string) int {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/embeddings", strings.NewReader(`{"model":"m",`+fields+`}`))
	request.Header.Set("Content-Type", "application/json")
	response := httptest.NewRecorder()
	server.ServeHTTP(response, request)
	return response.Code
}

func TestRequestsAreHeldToTheLimits(t *testing.T) {
	inputs := func(n, bytes int) string {
		return `"input":[` + strings.Join(slices.Repeat([]string{`"` + strings.Repeat("x", bytes) + `"`}, n), ",") + "]"
	}
	for fields, want := range map[string]int{
		`"input":"a","user":"me","encoding_format":"base64"`: 200, inputs(2048, 1): 200, inputs(1, 8192): 200, inputs(100, 3000): 200,
		inputs(0, 1): 400, inputs(1, 0): 400, inputs(2049, 1): 400, inputs(1, 8193): 400, inputs(100, 3001): 400,
		`"user":"me"`: 400, `"input":"a","truncate":true`: 400, `"input":"a","dimensions":0`: 400, `"input":"a","dimensions":9`: 400,
	} {
		if got := post(t, &Server{Dimensions: 8}, fields); got != want {
			t.Errorf("%.50s (%d bytes): got %d, want %d", fields, len(fields), got, want)
		}
	}
}

func TestFailuresComeInTheOrderGiven(t *testing.T) {
	server := &Server{}
	server.FailNext(Failure{}, Throttled)
	server.FailAll(Outage)
	var got []int
	for i := range 5 {
		if i == 4 {
			server.FailAll(Failure{})
		}
		got = append(got, post(t, server, `"input":"a"`))
	}
	if want := []int{200, 429, 503, 503, 200}; !slices.Equal(got, want) || len(server.Requests()) != 5 {
		t.Errorf("got %v and %d requests, want %v", got, len(server.Requests()), want)
	}
}

func TestTextsThatShareWordsAreClose(t *testing.T) {
	for text, want := range map[string]float32{"Soaps of lavender": 1, "lavender candles": 0.5, "the delivery": 0, "?": 0} {
		var got float32
		other := Vector(text, 1536)
		for i, x := range Vector("the lavender soap", 1536) {
			got += x * other[i]
		}
		if near := got > want-0.001 && got < want+0.001; !near {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
