package fetch

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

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
