package vitals

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
)

// query has either a URL or an origin.
type query struct {
	URL        string `json:"url,omitempty"`
	Origin     string `json:"origin,omitempty"`
	FormFactor string `json:"formFactor,omitempty"`
}

// answer is the part of a response that is used.
type answer struct {
	status int
	header http.Header

	Record *record
	Error  struct {
		Message, Status string
		Details         []struct{ Reason string }
	}
}

// refusesKey tells a 400 about the key from one about the URL, which has the same status.
func (a answer) refusesKey() bool {
	for _, detail := range a.Error.Details {
		if strings.HasPrefix(detail.Reason, "API_KEY_") {
			return true
		}
	}
	return a.status == http.StatusUnauthorized || a.status == http.StatusForbidden ||
		a.status == http.StatusBadRequest && strings.Contains(strings.ToLower(a.Error.Message), "api key")
}

// isExpected reports whether it is the API's word on one URL or origin. The 404 of a
// mistyped BaseURL must not pass for "no data".
func (a answer) isExpected() bool {
	return a.status == http.StatusOK && a.Record != nil ||
		a.status == http.StatusNotFound && a.Error.Status == "NOT_FOUND" ||
		a.status == http.StatusBadRequest && a.Error.Status == "INVALID_ARGUMENT"
}

type record struct {
	Metrics struct {
		LCP metric `json:"largest_contentful_paint"`
		INP metric `json:"interaction_to_next_paint"`
		CLS metric `json:"cumulative_layout_shift"`
	} `json:"metrics"`
	Period struct {
		First date `json:"firstDate"`
		Last  date `json:"lastDate"`
	} `json:"collectionPeriod"`
}

// page returns the record's figures, or the zero Page if it has none of the three.
func (r *record) page(level Level) Page {
	if r == nil {
		return Page{}
	}
	page := Page{LCP: r.Metrics.LCP.milliseconds(), INP: r.Metrics.INP.milliseconds(), CLS: r.Metrics.CLS.p75()}
	if page != (Page{}) {
		page.Level = level
		page.From = r.Period.First.String()
		page.To = r.Period.Last.String()
	}
	return page
}

// metric has a P75 that is a number for times, and a string for CLS.
type metric struct{ Percentiles struct{ P75 json.RawMessage } }

func (m metric) p75() *float64 {
	value, err := strconv.ParseFloat(strings.Trim(string(m.Percentiles.P75), `"`), 64)
	if err != nil || math.IsNaN(value) || value < 0 || value > math.MaxInt32 {
		return nil
	}
	return &value
}

func (m metric) milliseconds() *int {
	if value := m.p75(); value != nil {
		return new(int(math.Round(*value)))
	}
	return nil
}

type date struct{ Year, Month, Day int }

func (d date) String() string {
	if d == (date{}) {
		return ""
	}
	return fmt.Sprintf("%04d-%02d-%02d", d.Year, d.Month, d.Day)
}
