package sitewalk

import "errors"

// ErrInvalid matches the errors for a wrong option, URL or site key.
var ErrInvalid = errors.New("invalid")

// ErrStartFailed matches the error of a crawl whose start page did not load, which is a [*StartError].
var ErrStartFailed = errors.New("cannot crawl")

// ErrStop is for [Wiring.OnPage] to end the crawl as [Cancel] does, and may be wrapped. The crawl keeps that page, reads
// no other, starts no checks and finishes as incomplete, with no error.
var ErrStop = errors.New("stopped")

// ErrHalt interrupts a crawl, which can be resumed. It is for a [Wiring.Authorize] that cannot tell for now, say because
// its database is down, where any other error forbids the URL. From [Wiring.OnPage], any error but [ErrStop] does the same.
var ErrHalt = errors.New("halted")
