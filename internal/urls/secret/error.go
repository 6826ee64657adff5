package secret

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"reflect"
)

// MaskedError returns an error that shows none of the set's values, and wraps none that does. See [maskError].
func (s Set) MaskedError(err error) error { return maskError(err, s.Masked) }

// WithoutKey is [Set.MaskedError] for an API's key, which is ASCII and may be empty.
func WithoutKey(err error, key string) error { return maskError(err, keyMask(key)) }

// QuoteError is [WithoutKey] with the message that [Quote] makes.
func QuoteError(err error, key string) error {
	masked := WithoutKey(err, key)
	return &maskedError{message: Quote(err.Error(), key), causes: []error{masked}, original: func() error { return masked }}
}

// maskError returns an error as it is, unless it or one that it wraps prints a secret. Each of those is then replaced: the
// standard library's by a masked copy, and any other by a [maskedError].
func maskError(err error, mask func(string) string) error {
	if !showsSecret(err, mask) {
		return err
	}
	switch err := err.(type) { //nolint:errorlint // Each layer is looked at in turn.
	case *url.Error:
		return &url.Error{Op: err.Op, URL: mask(err.URL), Err: maskError(err.Err, mask)}
	case *net.OpError:
		masked := *err
		masked.Err = maskError(err.Err, mask)
		if !showsSecret(&masked, mask) {
			return &masked
		}
	}
	masked := &maskedError{message: mask(err.Error()), original: func() error { return err }}
	for _, cause := range causesOf(err) {
		masked.causes = append(masked.causes, maskError(cause, mask))
	}
	return masked
}

func showsSecret(err error, mask func(string) string) bool {
	if err == nil {
		return false
	}
	if text := fmt.Sprintf("%s\n%+v", err.Error(), err); mask(text) != text {
		return true
	}
	for _, cause := range causesOf(err) {
		if showsSecret(cause, mask) {
			return true
		}
	}
	return false
}

func causesOf(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	}
	if cause := errors.Unwrap(err); cause != nil {
		return []error{cause}
	}
	return nil
}

// maskedError stands in for an error that prints a secret. Only a caller who names the original's very type gets that back.
type maskedError struct {
	message string
	causes  []error
	// original is a function so that no printer can look inside.
	original func() error
}

func (e *maskedError) Error() string { return e.message }

func (e *maskedError) Unwrap() []error { return e.causes }

func (e *maskedError) Is(target error) bool { return errors.Is(e.original(), target) }

func (e *maskedError) As(target any) bool {
	original, slot := reflect.ValueOf(e.original()), reflect.ValueOf(target).Elem()
	if slot.Type() != original.Type() {
		return false
	}
	slot.Set(original)
	return true
}

// Timeout is what a [url.Error] or a [net.OpError] asks of its cause.
func (e *maskedError) Timeout() bool {
	network, ok := errors.AsType[net.Error](e.original())
	return ok && network.Timeout()
}
