package redirects

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/successor"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// SuggestOptions say where the old pages are. Every field is optional.
type SuggestOptions struct {
	// Against is the key of the old site. Default: the crawl's own site, whose earlier crawls are then read.
	Against string `json:"against,omitempty"`
	// Baseline is the ID of the one crawl to take old pages from. Default: all that are kept.
	Baseline int64 `json:"baseline,omitempty"`
	// AsLive is the URL at which the crawled site, a preview, will be published. Targets are given under it, and a noindex
	// on the whole preview is set aside. Without it, an old site on another host is taken to be moving, with all its pages.
	AsLive string `json:"as_live,omitempty"`
}

// Plan is the redirects that a site needs.
type Plan struct {
	// Suggestions has each URL that is gone and does not redirect rightly yet, in order of URL.
	Suggestions []Suggestion `json:"suggestions"`
	// Unknown has the old pages that a limit or an outage hid. A crawl of these URLs as a list settles them.
	Unknown []UnknownPage `json:"unknown"`
	// Caveats are sentences on what limits the plan.
	Caveats []string `json:"caveats"`
}

// Suggestion is where an old URL should lead.
type Suggestion struct {
	From string `json:"from"`
	// To is a live, indexable and canonical page, or a file for a file, or empty if none is good enough.
	To string `json:"to"`
	// Confidence is from 0.5 to 1, or 0 without a target. It ranks the evidence, and is not a probability.
	Confidence float64 `json:"confidence"`
	// Reason is for people. Its wording may change.
	Reason string `json:"reason"`
	// Exact is true if From has no query, and its path with some query is a live page, which a rule must leave alone.
	Exact bool `json:"exact,omitempty"`
}

// UnknownPage is an old page that may or may not be gone.
type UnknownPage struct {
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

// Suggest proposes a target in a finished crawl for each page that earlier crawls had, and that is gone. It makes no request.
//
// If there is no crawl to take old pages from, the error matches [storage.ErrNotFound].
func Suggest(ctx context.Context, store storage.Storage, crawl *archive.Crawl, options SuggestOptions) (*Plan, error) {
	if crawl == nil {
		return nil, fmt.Errorf("%w crawl: it is nil", sitewalk.ErrInvalid)
	}
	site, err := openNewSite(ctx, store, crawl, options.AsLive)
	if err != nil {
		return nil, err
	}
	past, err := readPast(ctx, site, options)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Suggestions: []Suggestion{}, Unknown: slices.AppendSeq([]UnknownPage{}, maps.Values(past.unknown)), Caveats: past.caveats}
	if len(past.gone) > 0 {
		targets, err := site.readTargets(ctx, past.oldest)
		if err != nil {
			return nil, err
		}
		matches, err := successor.Find(ctx, past.profiles(), targets)
		if err != nil {
			return nil, err
		}
		for i, page := range past.gone {
			page.match = matches[i]
		}
	}
	plan.fill(past)
	slices.SortFunc(plan.Suggestions, func(a, b Suggestion) int { return cmp.Compare(a.From, b.From) })
	slices.SortFunc(plan.Unknown, func(a, b UnknownPage) int { return cmp.Compare(a.URL, b.URL) })
	return plan, nil
}

func (p *Plan) fill(past *pastCrawls) {
	proposed := map[string]Suggestion{}
	working := 0
	for _, page := range slices.Concat(past.gone, past.files) {
		s, needed := past.site.propose(page)
		if page.answer.temporary && !page.answer.confirms(s, past.site) {
			p.Unknown = append(p.Unknown, UnknownPage{s.From, "it redirects for the time being, perhaps to sign in"})
			continue
		}
		proposed[addressOf(s.From)] = s
		if needed {
			p.Suggestions = append(p.Suggestions, s)
		} else {
			working++
		}
	}
	if working > 0 {
		p.Caveats = append(p.Caveats, fmt.Sprintf("Left out: %s that the site redirects rightly already. Keep the rules that do so.",
			textutil.Plural(working, "old URL")))
	}
	// What redirected to a page that is gone goes straight to that page's target, or it would become a chain.
	for address, alias := range past.aliases {
		s := proposed[addressOf(alias.to)]
		if wasPage := past.oldest[address] != 0; wasPage || s.To == "" || past.isSettled(address) {
			continue
		}
		s.Reason = fmt.Sprintf("it redirected to %s, which is gone", urls.Short(alias.from, s.From))
		s.From = alias.from
		p.Suggestions = append(p.Suggestions, s)
	}
	for i, s := range p.Suggestions {
		p.Suggestions[i].Exact = past.site.queried[addressOf(s.From)]
	}
}

// propose words the best target for an old page, and reports whether its URL needs a new redirect.
func (n *newSite) propose(page *oldPage) (s Suggestion, needed bool) {
	match := page.match
	s = Suggestion{From: page.URL, To: match.URL, Confidence: math.Round(100*match.Confidence) / 100, Reason: match.Reason}
	switch {
	case page.isHome:
		s.To, s.Confidence, s.Reason = n.home, 1, "it was the homepage"
	case s.Confidence < DefaultMinConfidence && page.movedTo != "":
		s.To, s.Confidence, s.Reason = page.movedTo, 0.9, "the same content"
	}
	now := page.answer
	if now.to != "" && !now.temporary && n.has(now.to) && (page.isHome || !n.isHome(now.to)) {
		// Somebody chose that target, so it stands unless the page is clearly elsewhere.
		if s.Confidence < DefaultMinConfidence || addressOf(s.To) == addressOf(now.to) {
			s.To, s.Confidence, s.Reason = now.to, 1, "its redirects end there"
			if now.hops <= 1 || !n.isTarget(now.to) {
				return s, false
			}
		}
	}
	s.Reason += "; the old URL " + now.text
	return s, true
}
