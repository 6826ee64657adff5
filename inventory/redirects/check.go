package redirects

import (
	"context"
	"fmt"
	"iter"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Result is what became of one [Pair].
type Result struct {
	// From and To are the pair's URLs in full, without credentials or tokens. To is empty if the pair names none.
	From string `json:"from"`
	To   string `json:"to"`
	// OK is true if the old URL was followed to its end, and has no problem.
	OK       bool      `json:"ok"`
	Problems []Problem `json:"problems"`
	// Unknown is why it could not be followed to its end, if that is no fault of the redirect. What was seen
	// until then may still have problems.
	Unknown storage.Reason `json:"unknown,omitempty"`
	// Detail explains the problems and what is unknown.
	Detail string `json:"detail,omitempty"`
	// Redirects are the URLs that led on, starting with From. One that did so by a refresh has its page's status.
	Redirects []storage.Hop `json:"redirects"`
	// FinalURL is where they ended, and Status what that answered, or 0 if it did not or was not asked.
	FinalURL string `json:"final_url"`
	Status   int    `json:"status"`
}

// Problem is a kind of fault in a redirect.
type Problem string

// The problems.
const (
	WrongTarget Problem = "wrong_target" // it ends elsewhere than at the new URL
	Homepage    Problem = "homepage"     // it leads to a homepage that was not asked for
	Chain       Problem = "chain"        // it takes more than one redirect
	Temporary   Problem = "temporary"    // one of them is a 302, 303 or 307
	MetaRefresh Problem = "meta_refresh" // one of them is a meta refresh or a Refresh header
	Loop        Problem = "loop"         // they never end
	NoRedirect  Problem = "no_redirect"  // the old URL still serves a page
	DeadEnd     Problem = "dead_end"     // it ends in an error
	NotGone     Problem = "not_gone"     // it should be gone, and is not
)

// Check follows each pair's old URL, and yields a result for each in their order. It requests only the hosts that the pairs
// name, as [sitewalk.Crawler.Trace] describes, and stores no crawl. An error is the last item. It matches
// [sitewalk.ErrInvalid], and nothing has been requested, if a pair does not resolve.
func Check(ctx context.Context, crawler *sitewalk.Crawler, pairs []Pair) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		resolved := make([]Pair, len(pairs))
		var from, to []string
		for i, pair := range pairs {
			pair, err := pair.Resolve("", "")
			if err != nil {
				yield(Result{}, fmt.Errorf("%w pair %d: %w", sitewalk.ErrInvalid, i+1, err))
				return
			}
			resolved[i] = pair
			from = append(from, pair.From)
			if pair.To != "" {
				to = append(to, pair.To)
			}
		}
		inferHomes(resolved)
		for trace, err := range crawler.Trace(ctx, from, to) {
			if err != nil {
				yield(Result{}, err)
				return
			}
			if !yield(judgePair(resolved[0], trace), nil) {
				return
			}
			resolved = resolved[1:]
		}
	}
}
