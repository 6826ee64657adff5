// Package audit turns a stored crawl into a short list of things to edit.
//
// An [Auditor] runs [Rules], and any of your own, over a crawl without fetching anything.
// Each [Finding] belongs to a [Cause], which is the one edit that fixes it and its like. A rule
// that cannot tell, because data was not kept or pages were not read, says so: see [Unknown].
//
// A [Fix] follows a finding or a cause from crawl to crawl, and a [Waiver] sets one aside for a
// time. Package service runs the audit after each crawl, and package audittest inside a test.
package audit
