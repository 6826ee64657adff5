package fetch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// API calls a JSON web service. It follows no redirect, which would hand the credentials to another server.
type API struct {
	// Transport may be nil, and Timeout 0 for none.
	Transport http.RoundTripper
	Timeout   time.Duration
}

// Reply is an API's response. Status is 0 if none arrived.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Call posts a payload as JSON, or sends a GET if that is nil, and reads at most limit bytes of the response. A token is
// sent as a bearer token. A transport's error lacks the URL but may quote a secret: pass it through secret.WithoutKey.
func (a API) Call(ctx context.Context, url, token string, payload any, limit int) (Reply, error) {
	method := http.MethodGet
	header := http.Header{}
	var body []byte
	var err error
	if payload != nil {
		method = http.MethodPost
		header.Set("Content-Type", "application/json")
		if body, err = json.Marshal(payload); err != nil {
			return Reply{}, err
		}
	}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	request.Header = header
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := http.Client{Transport: a.Transport, Timeout: a.Timeout, CheckRedirect: noRedirect}
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, errors.Unwrap(err) // Do always returns a *url.Error.
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, int64(limit)))
	return Reply{response.StatusCode, response.Header, body}, err
}

// RetryAfter returns the wait that a response's Retry-After asks for, which the caller must cap. It returns
// 0 and false if the field is missing, junk or a date that has passed. now is used if there is no Date field.
func RetryAfter(header http.Header, now time.Time) (wait time.Duration, asked bool) {
	value := strings.TrimSpace(header.Get("Retry-After"))
	// Out of range, ParseUint gives the largest value, which still fits a Duration.
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second, true
	}
	// The server's clock may not agree with ours.
	if sent, err := http.ParseTime(header.Get("Date")); err == nil {
		now = sent
	}
	if until, err := http.ParseTime(value); err == nil && until.After(now) {
		return until.Sub(now), true
	}
	return 0, false
}

// Sleep waits, unless the context ends first. It returns the context's error.
func Sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err()
}
