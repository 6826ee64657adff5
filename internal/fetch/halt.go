package fetch

import (
	"errors"
	"fmt"
)

// haltError is a fault of the proxy or the wrapper that any other request would meet too. It is never a URL's failure.
type haltError struct{ error }

func haltf(format string, args ...any) error { return haltError{fmt.Errorf(format, args...)} }

func (e haltError) Unwrap() error { return e.error }

// halted returns the error with which a transport's ends the work, or nil if it is only the request's failure.
func (c *Client) halted(err error) error {
	if halt, ok := errors.AsType[haltError](err); ok && c.Halt != nil {
		return fmt.Errorf("%w: %w", c.Halt, halt)
	}
	if errors.Is(err, c.Halt) {
		return err
	}
	return nil
}
