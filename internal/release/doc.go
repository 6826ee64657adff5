// Package release has the tests that hold a release to its promises: what an earlier one stored opens whole, and
// the manual's code compiles and its links lead somewhere.
package release
