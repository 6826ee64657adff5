package sitewalk

import (
	"context"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

// resolveHosts replaces [Options.Hosts] by a sorted list that has each in its one spelling.
func resolveHosts(o *Options) error {
	if len(o.Hosts) > 0 && o.Profile == ProfileSiteRead {
		return invalidOption("Hosts", "a site read stays on the one host that its owner has proved")
	}
	var hosts []string
	for _, typed := range o.Hosts {
		host, err := urls.NormalizeHost(typed)
		if err != nil {
			return invalidOption("Hosts", "%s", secret.Redact(err.Error()))
		}
		hosts = append(hosts, host)
	}
	slices.Sort(hosts)
	o.Hosts = slices.Compact(hosts)
	return nil
}

// checkInclude refuses a pattern that was meant to widen the scope.
func (s *scope) checkInclude() error {
	if pattern, host := s.UnreachableInclude(); pattern != "" {
		return invalidOption("Include", "%#q matches only on %s, which is outside the site; add it to Hosts (--host %s)", pattern, host, host)
	}
	return nil
}

// warnOfInclude tells of a pattern that, to judge by the homepage's links, was meant to widen the scope.
func (r *run) warnOfInclude(ctx context.Context, home *record.Record) {
	if len(r.options.Include) == 0 {
		return
	}
	links := []string{home.Page.URL}
	for _, target := range home.Outline.Targets {
		if urls.IsWeb(target.URL) {
			links = append(links, target.URL)
		}
	}
	if pattern, host := r.scope.IncludedOutside(links); pattern != "" {
		r.wiring.Logger.WarnContext(ctx, "an Include pattern matches the start page's links only on another host; "+
			"to crawl that too, add it to Hosts (--host)", "site", r.site, "pattern", pattern, "host", host)
	}
}

// roots returns "/" of each of [Options.Hosts]: as it was given, unless only its twin or the other scheme has served pages.
func (f *frontier) roots() []string {
	roots := slices.Clone(f.scope.Roots)
	for i, root := range roots {
		if f.origins[urls.Origin(root)] {
			continue
		}
		for _, origin := range slices.Sorted(maps.Keys(f.origins)) {
			if urls.BareHost(origin) == urls.BareHost(root) {
				roots[i] = origin + "/"
			}
		}
	}
	return roots
}

// drainHosts visits the queue, and then the further hosts from their roots, since no link need lead there.
func (r *run) drainHosts(ctx context.Context) error {
	if err := r.drain(ctx); err != nil || len(r.scope.Roots) == 0 {
		return err
	}
	for _, root := range r.frontier.roots() {
		if r.frontier.inScope(root) && r.frontier.allows(Candidate{URL: root}, nil) {
			r.frontier.add(storage.QueuedURL{URL: root}, "")
		}
	}
	r.write(storage.Batch{})
	return r.drain(ctx)
}

// sitemapOrigins returns those that may have sitemaps of their own: each that has served a page, and each further host.
func (f *frontier) sitemapOrigins() []string {
	origins := slices.Sorted(maps.Keys(f.origins))
	for _, root := range f.roots() {
		origins = append(origins, urls.Origin(root))
	}
	return origins
}
