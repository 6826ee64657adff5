package sitewalk

import "errors"

// ErrInvalid matches the errors for a wrong option, URL or site key.
var ErrInvalid = errors.New("invalid")

// ErrStartFailed matches the error of a crawl whose start page did not load, which is a [*StartError].
var ErrStartFailed = errors.New("cannot crawl")

// ErrStop, from [Wiring.OnPage], finishes the crawl as incomplete, with no error.
var ErrStop = errors.New("stopped")

// ErrHalt is for a [Wiring.Authorize] that cannot tell for now, say because its database is down. An
// error that matches it interrupts the crawl, which can be resumed, where any other forbids the URL.
var ErrHalt = errors.New("halted")
