// Package embedtest stands in for an OpenAI-compatible embeddings API, limits and errors included.
package embedtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

// OpenAI's limits. A byte counts as a token, which is the worst that a tokenizer can do.
const (
	maxInputs        = 2048
	maxInputTokens   = 8192
	maxRequestTokens = 300_000
)

// Request is a well-formed request, as the server saw it.
type Request struct {
	Model string
	Input []string
	// Dimensions is 0 if the field was left out.
	Dimensions    int
	Authorization string
	At            time.Time
}

// Server is an [http.Handler] for /v1/embeddings, and its zero value works. It lists its vectors
// backwards, since the API promises no order. Do not change its fields while it is serving a request.
type Server struct {
	// Key, if set, is the only one that is accepted.
	Key string
	// Models, if set, are the only ones that it has.
	Models []string
	// Dimensions is the length of a vector, unless a request asks for less. The default is 1,536.
	Dimensions int
	// IgnoreDimensions has it ignore what a request asks for, as llama.cpp does.
	IgnoreDimensions bool
	// PhysicalBatch, if set, is the most bytes in an input before it answers as llama.cpp does, with a 500.
	PhysicalBatch int
	// MaxInputs, if set, is the most inputs in a request before it answers as text-embeddings-inference does, with a 413.
	MaxInputs int
	// Base64 has it answer in base64 whatever was asked for.
	Base64 bool

	mu       sync.Mutex
	requests []Request
	next     []Failure
	always   Failure
}

// Client returns a client that reaches the server in memory until the test ends.
func (s *Server) Client(t testing.TB, config embed.Config) *embed.Client {
	t.Helper()
	config.BaseURL = cmp.Or(config.BaseURL, "https://embed.test")
	config.Key = cmp.Or(config.Key, s.Key)
	config.Transport = pipes.Serve(t, s)
	client, err := embed.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// Requests returns the requests so far, those that it refused too.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Inputs returns the texts of all the requests so far, in order.
func (s *Server) Inputs() []string {
	var inputs []string
	for _, request := range s.Requests() {
		inputs = append(inputs, request.Input...)
	}
	return inputs
}

// FailNext has the next requests fail, one for each failure. A zero Failure lets its request through.
func (s *Server) FailNext(failures ...Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = append(s.next, failures...)
}

// FailAll has every request after those of [Server.FailNext] fail, until it is given a zero Failure.
func (s *Server) FailAll(failure Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.always = failure
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || r.URL.Path != "/v1/embeddings" {
		http.NotFound(w, r)
		return
	}
	request, inBase64, ok := read(r)
	if !ok {
		invalid("The body does not fit the schema.").ServeHTTP(w, r)
		return
	}
	if failure := cmp.Or(s.log(request), s.rejection(request)); failure.Status != 0 {
		failure.ServeHTTP(w, r)
		return
	}
	dimensions := s.dimensions()
	if !s.IgnoreDimensions {
		dimensions = cmp.Or(request.Dimensions, dimensions)
	}
	answer(w, request, dimensions, inBase64 || s.Base64)
}

func (s *Server) dimensions() int { return cmp.Or(s.Dimensions, 1536) }

func read(r *http.Request) (request Request, inBase64, ok bool) {
	var body struct {
		Model      string          `json:"model"`
		Input      json.RawMessage `json:"input"`
		Dimensions *int            `json:"dimensions"`
		Format     string          `json:"encoding_format"`
		User       string          `json:"user"`
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if r.Header.Get("Content-Type") != "application/json" || decoder.Decode(&body) != nil || body.Model == "" ||
		body.Dimensions != nil && *body.Dimensions < 1 || !slices.Contains([]string{"", "float", "base64"}, body.Format) {
		return Request{}, false, false
	}
	request = Request{Model: body.Model, Input: []string{""}, Authorization: r.Header.Get("Authorization"), At: time.Now()}
	if body.Dimensions != nil {
		request.Dimensions = *body.Dimensions
	}
	ok = json.Unmarshal(body.Input, &request.Input[0]) == nil || json.Unmarshal(body.Input, &request.Input) == nil
	return request, body.Format == "base64", ok
}

// log notes a request, and returns the failure that was ordered for it.
func (s *Server) log(request Request) (failure Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if len(s.next) == 0 {
		return s.always
	}
	failure, s.next = s.next[0], s.next[1:]
	return failure
}

// rejection returns what is wrong with a request, or the zero Failure.
func (s *Server) rejection(request Request) Failure {
	longest, total := 0, 0
	for _, input := range request.Input {
		longest = max(longest, len(input))
		total += len(input)
	}
	switch {
	case s.Key != "" && request.Authorization != "Bearer "+s.Key:
		return Failure{
			Status: http.StatusUnauthorized, Code: `"invalid_api_key"`, Message: "Incorrect API key provided: " + request.Authorization,
		}
	case s.Models != nil && !slices.Contains(s.Models, request.Model):
		return Failure{Status: http.StatusNotFound, Code: `"model_not_found"`, Message: fmt.Sprintf("model %q not found", request.Model)}
	case len(request.Input) == 0 || len(request.Input) > maxInputs || slices.Contains(request.Input, ""):
		return invalid("The input must be 1 to 2048 strings, none of them empty.")
	case s.MaxInputs != 0 && len(request.Input) > s.MaxInputs:
		return Failure{
			Status:  http.StatusRequestEntityTooLarge,
			Message: fmt.Sprintf("batch size %d > maximum allowed batch size %d", len(request.Input), s.MaxInputs),
		}
	case longest > maxInputTokens:
		return invalid("This model's maximum context length is 8192 tokens.")
	case total > maxRequestTokens:
		return invalid("A request may have at most 300000 tokens.")
	case !s.IgnoreDimensions && request.Dimensions > s.dimensions():
		return invalid("This model does not have that many dimensions.")
	case s.PhysicalBatch != 0 && longest > s.PhysicalBatch:
		return Failure{
			Status: http.StatusInternalServerError, Type: "server_error", Code: "500",
			Message: fmt.Sprintf("input (%d tokens) is too large to process. increase the physical batch size", longest),
		}
	}
	return Failure{}
}

// Failure is an error in OpenAI's form, and an [http.Handler] that answers with it.
type Failure struct {
	Status  int
	Message string
	// Type defaults to "invalid_request_error".
	Type string
	// Code is JSON, since servers send a string, a number or null. The default is null.
	Code       string
	RetryAfter string
}

// The usual failures. Those that a client retries have "Retry-After: 0", so that a test on the real clock does not wait.
var (
	Outage    = Failure{Status: http.StatusServiceUnavailable, Type: "server_error", Message: "The server is overloaded.", RetryAfter: "0"}
	Throttled = Failure{
		Status: http.StatusTooManyRequests, Type: "tokens", Code: `"rate_limit_exceeded"`, Message: "Rate limit reached.", RetryAfter: "0",
	}
	NoQuota = Failure{Status: http.StatusTooManyRequests, Type: "insufficient_quota", Message: "You exceeded your current quota."}
)

func invalid(message string) Failure { return Failure{Status: http.StatusBadRequest, Message: message} }

func (f Failure) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	message, _ := json.Marshal(f.Message) // A string always marshals.
	if f.RetryAfter != "" {
		w.Header().Set("Retry-After", f.RetryAfter)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(f.Status)
	fmt.Fprintf(w, `{"error":{"message":%s,"type":%q,"param":null,"code":%s}}`,
		message, cmp.Or(f.Type, "invalid_request_error"), cmp.Or(f.Code, "null"))
}

// Vector returns the vector that a [Server] gives a text: its terms, less the common ones, counted
// into buckets and scaled to unit length. Texts that share words are close.
func Vector(text string, dimensions int) []float32 {
	vector := make([]float32, dimensions)
	for token := range stemming.Tokens(text) {
		if !token.Common {
			vector[crc32.ChecksumIEEE([]byte(token.Term))%uint32(dimensions)]++
		}
	}
	var squares float64
	for _, count := range vector {
		squares += float64(count) * float64(count)
	}
	if squares == 0 { // No model answers with zeros.
		vector[0], squares = 1, 1
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(squares))
	}
	return vector
}

func answer(w http.ResponseWriter, request Request, dimensions int, inBase64 bool) {
	var data []string
	tokens := 0
	for i, input := range slices.Backward(request.Input) {
		vector := Vector(input, dimensions)
		embedding, _ := json.Marshal(vector) // Its numbers are finite.
		if inBase64 {
			embedding, _ = json.Marshal(codec.Vector(vector))
		}
		data = append(data, fmt.Sprintf(`{"object":"embedding","index":%d,"embedding":%s}`, i, embedding))
		tokens += len(input)
	}
	model, _ := json.Marshal(request.Model) // A string always marshals.
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"object":"list","data":[%s],"model":%s,"usage":{"prompt_tokens":%d,"total_tokens":%[3]d}}`,
		strings.Join(data, ","), model, tokens)
}
