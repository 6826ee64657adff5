// Package cruxtest stands in for the Chrome UX Report API, errors included.
package cruxtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// The collection period of every record.
const (
	From = "2026-09-01"
	To   = "2026-09-28"
)

// Record is the 75th percentiles of a URL or an origin. A metric left zero is missing.
type Record struct {
	LCP, INP int
	// CLS is a string, such as "0.05", as it is in the API.
	CLS string
	// Status, if set, is the error to answer with instead. A 429 or a 5xx has "Retry-After: 0",
	// so that a test on the real clock does not wait.
	Status int
}

// Query is a request with the right key, as the server saw it.
type Query struct {
	URL        string    `json:"url"`
	Origin     string    `json:"origin"`
	FormFactor string    `json:"formFactor"`
	At         time.Time `json:"-"`
}

// Server is an [http.Handler]. Do not change its fields while it is serving a request.
type Server struct {
	Key string
	// URLs and Origins hold the data, for every form factor. An origin has no final slash.
	URLs, Origins map[string]Record
	// PerMinute is the quota in any 60 seconds. The default is 150.
	PerMinute int

	mu      sync.Mutex
	queries []Query
}

// Queries returns the queries so far, those over the quota too.
func (s *Server) Queries() []Query {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.queries)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var query Query
	switch key := r.URL.Query().Get("key"); {
	case r.Method != http.MethodPost || r.URL.Path != "/v1/records:queryRecord":
		http.NotFound(w, r)
	case key == "":
		Fail(w, http.StatusForbidden, "Method doesn't allow unregistered callers.")
	case key != s.Key:
		Fail(w, http.StatusBadRequest, "API key not valid. Please pass a valid API key.")
	case json.NewDecoder(r.Body).Decode(&query) != nil, (query.URL == "") == (query.Origin == ""),
		!slices.Contains([]string{"", "PHONE", "DESKTOP", "TABLET"}, query.FormFactor):
		Fail(w, http.StatusBadRequest, "Request contains an invalid argument.")
	case !s.admit(query):
		Fail(w, http.StatusTooManyRequests, "Quota exceeded for quota metric 'Queries'.")
	default:
		s.answer(w, query)
	}
}

// admit logs a query and reports whether it is within the quota.
func (s *Server) admit(query Query) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	query.At = time.Now()
	s.queries = append(s.queries, query)
	before := len(s.queries) - 1 - cmp.Or(s.PerMinute, 150)
	return before < 0 || query.At.Sub(s.queries[before].At) > time.Minute
}

func (s *Server) answer(w http.ResponseWriter, query Query) {
	record, found := s.URLs[query.URL]
	key := fmt.Sprintf(`"url":%q`, query.URL)
	if query.Origin != "" {
		record, found = s.Origins[query.Origin]
		key = fmt.Sprintf(`"origin":%q`, query.Origin)
	}
	if !found {
		Fail(w, http.StatusNotFound, "chrome ux report data not found")
		return
	}
	if record.Status != 0 {
		if record.Status >= http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "0")
		}
		Fail(w, record.Status, http.StatusText(record.Status))
		return
	}
	metrics := []string{`"form_factors":{"fractions":{"phone":0.7,"desktop":0.3}}`}
	add := func(has bool, name, start, p75 string) {
		if has {
			metrics = append(metrics, fmt.Sprintf(`%q:{"histogram":[{"start":%s,"density":1}],"percentiles":{"p75":%s}}`, name, start, p75))
		}
	}
	add(record.LCP != 0, "largest_contentful_paint", "0", fmt.Sprint(record.LCP))
	add(record.INP != 0, "interaction_to_next_paint", "0", fmt.Sprint(record.INP))
	add(record.CLS != "", "cumulative_layout_shift", `"0.00"`, `"`+record.CLS+`"`)
	w.Header().Set("Content-Type", "application/json")
	const period = `{"firstDate":{"year":2026,"month":9,"day":1},"lastDate":{"year":2026,"month":9,"day":28}}`
	fmt.Fprintf(w, `{"record":{"key":{%s},"metrics":{%s},"collectionPeriod":%s}}`, key, strings.Join(metrics, ","), period)
}

// Fail answers with an error in the form that Google's APIs share.
func Fail(w http.ResponseWriter, status int, message string) {
	name := map[int]string{
		http.StatusBadRequest: "INVALID_ARGUMENT", http.StatusForbidden: "PERMISSION_DENIED", http.StatusNotFound: "NOT_FOUND",
		http.StatusTooManyRequests: "RESOURCE_EXHAUSTED", http.StatusServiceUnavailable: "UNAVAILABLE",
	}[status]
	quoted, _ := json.Marshal(message) // A string always marshals.
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"code":%d,"message":%s,"status":%q}}`, status, quoted, cmp.Or(name, "INTERNAL"))
}
