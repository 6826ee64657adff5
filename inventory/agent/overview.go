package agent

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// InventoryInput is the arguments of get_site_inventory.
type InventoryInput struct {
	Prefix   string `json:"prefix,omitempty" jsonschema:"Start of a URL or path, such as /blog/."`
	Language string `json:"language,omitempty" jsonschema:"Such as en or pt-BR."`

	SchemaType string `json:"schema_type,omitempty" jsonschema:"A structured data type, such as Product."`

	IndexableOnly bool `json:"indexable_only,omitempty" jsonschema:"Only indexable pages."`

	Order inventory.PageOrder `json:"order,omitempty" jsonschema:"Default: link_score, the best linked first."`
	Filter
	Selection
	Window
}

var pageOrders = []inventory.PageOrder{inventory.OrderByLinkScore, inventory.OrderByDepth, inventory.OrderByURL}

// InventoryResult is a crawl and its pages. Where there are several sites and none was chosen, it has only
// Sites and their Paging, and the rest is zero.
type InventoryResult struct {
	Provenance
	// Unknown says why there may be more pages than these.
	Unknown string `json:"unknown,omitempty"`
	// Overview is of the whole crawl, whatever the filters. Only at offset 0.
	Overview *Overview `json:"overview,omitempty"`
	Paging
	Pages []inventory.Page `json:"pages,omitzero"`
	// Sites stands in place of all else if there are several and none was chosen. Give one as site.
	Sites []SiteEntry `json:"sites,omitzero"`
}

// MarshalJSON leaves the provenance out of a list of sites, which is from no one crawl.
func (r InventoryResult) MarshalJSON() ([]byte, error) {
	type plain InventoryResult
	if r.Sites == nil {
		return []byte(asText(plain(r))), nil
	}
	return []byte(asText(struct {
		Paging
		Sites []SiteEntry `json:"sites"`
	}{r.Paging, r.Sites})), nil
}

// Overview is a crawl in numbers.
type Overview struct {
	Home  string `json:"home"`
	Pages int    `json:"pages"`
	// OtherURLs counts the URLs that are no page, by outcome. Those that answer 401 are needs_login, and not broken.
	OtherURLs []KindCount `json:"other_urls"`
	// UtilityURLs counts the login, edit and like URLs, read or not. They are in no other count, and are neither listed nor searched.
	UtilityURLs int `json:"utility_urls,omitempty"`
	// Templates are the largest 25, and Segments the names of the first 25.
	Templates []TemplateEntry `json:"templates,omitempty"`
	Segments  []string        `json:"segments,omitempty"`
	// PagesByDepth is how many pages are 0, 1, 2 and more clicks from the homepage, up to 24.
	PagesByDepth []int `json:"pages_by_depth"`
	// Unreachable counts the pages that no links lead to from the homepage.
	Unreachable int `json:"unreachable"`
	// Duplicates counts the pages that have a near-duplicate.
	Duplicates int `json:"duplicates"`
	// Checks say what became of the assets and the outside links, and NotChecked what was left and how to check it.
	Checks     []storage.CheckSummary `json:"checks,omitempty"`
	NotChecked string                 `json:"not_checked,omitempty"`
	// Crawls are the site's last five crawls in any state, the newest first.
	Crawls []CrawlEntry `json:"crawls"`
}

// TemplateEntry is a [storage.Template] in a list.
type TemplateEntry struct {
	Name    string `json:"name"`
	Pattern string `json:"pattern"`
	Pages   int    `json:"pages"`
	Archive bool   `json:"archive,omitempty"`
}

// CrawlEntry is a crawl in a list.
type CrawlEntry struct {
	Crawl     int64              `json:"crawl"`
	State     storage.CrawlState `json:"state"`
	StartedAt time.Time          `json:"started_at"`
	Pages     int                `json:"pages"`
	Complete  bool               `json:"complete"`
}

// SiteEntry is a site with its latest finished crawl, or else its newest.
type SiteEntry struct {
	Site string `json:"site"`
	Home string `json:"home"`
	CrawlEntry
}

// GetSiteInventory sums a crawl up and lists its pages, or lists the sites if it is not clear which is meant.
func (t *Tools) GetSiteInventory(ctx context.Context, in InventoryInput) (*InventoryResult, error) {
	if err := checkChoice("order", pageOrders, in.Order); err != nil {
		return nil, err
	}
	out, err := ask(ctx, t, question{in.Selection, in.Window, in.Prefix}, func(crawl *archive.Crawl) (*InventoryResult, error) {
		return t.listPages(ctx, crawl, in)
	})
	if unclear, ok := errors.AsType[*publicError](err); ok && unclear.sites != nil {
		out, err = t.listSites(ctx, unclear.sites, in.Window)
	}
	return out, t.sanitize(ctx, err)
}

func (t *Tools) listPages(ctx context.Context, crawl *archive.Crawl, in InventoryInput) (*InventoryResult, error) {
	list, err := t.inv.Pages(ctx, crawl, inventory.PageOptions{
		Prefix: in.Prefix, Language: in.Language, SchemaType: in.SchemaType, IndexableOnly: in.IndexableOnly, Order: in.Order,
		Filter: in.names(), Window: in.oneMore(manyItems),
	})
	if err != nil {
		return nil, err
	}
	out := &InventoryResult{Provenance: provenanceOf(crawl), Unknown: list.Unknown}
	if in.Offset == 0 {
		if out.Overview, err = t.overview(ctx, crawl); err != nil {
			return nil, err
		}
	}
	return fillFrom(out, &out.Pages, list.Pages, new(list.Total), in.Window, manyItems), nil
}

func (t *Tools) overview(ctx context.Context, crawl *archive.Crawl) (*Overview, error) {
	census, err := listing.CensusOf(ctx, crawl)
	if err != nil {
		return nil, err
	}
	segments, err := segment.List(ctx, t.store, crawl.Site)
	if err != nil {
		return nil, err
	}
	summary := cmp.Or(crawl.Summary, &storage.Summary{})
	overview := &Overview{
		Home: crawl.Home, Pages: census.Own.OK, OtherURLs: otherURLs(census.Own), UtilityURLs: census.Utility.Total(),
		Templates: convert(summary.Templates, func(t storage.Template) TemplateEntry {
			return TemplateEntry{t.Name, t.Pattern, t.Pages, t.Archive}
		}),
		Segments:     convert(segments, func(s segment.Segment) string { return s.Name }),
		PagesByDepth: summary.PagesByDepth, Unreachable: summary.Unreachable, Duplicates: summary.DuplicatePages,
		Checks: crawl.Checks, NotChecked: listing.CheckGaps(&crawl.Crawl, ""),
	}
	latest, err := t.store.Crawls(ctx, crawl.Site, math.MaxInt64, 5)
	overview.Crawls = convert(latest, func(other storage.Crawl) CrawlEntry { return crawlEntry(&other) })
	return overview, err
}

func otherURLs(c storage.Counts) []KindCount {
	return keep([]KindCount{
		{string(storage.OutcomeRedirect), c.Redirect}, {string(storage.OutcomeNotHTML), c.NotHTML},
		{string(storage.OutcomeBroken), c.Failed()}, {"needs_login", c.NeedLogin},
		{string(storage.OutcomeDisallowed), c.Disallowed}, {string(storage.OutcomeRefused), c.Refused},
		{string(storage.OutcomeTooLarge), c.TooLarge}, {string(storage.OutcomeSkipped), c.Skipped},
	}, func(count KindCount) bool { return count.Count > 0 })
}

func (t *Tools) listSites(ctx context.Context, keys []string, w Window) (*InventoryResult, error) {
	sites := convert(keys, func(key string) SiteEntry { return SiteEntry{Site: key} })
	shown := first(sites[min(w.Offset, len(sites)):], w.limitOr(manyItems))
	for i := range shown {
		var crawl *storage.Crawl
		latest, err := t.archive.LatestWithText(ctx, shown[i].Site)
		if err == nil {
			crawl = &latest.Crawl
		} else if errors.Is(err, storage.ErrNotFound) {
			crawl, err = t.newest(ctx, shown[i].Site)
		}
		if err != nil {
			return nil, err
		}
		if crawl != nil {
			shown[i] = SiteEntry{shown[i].Site, cmp.Or(crawl.Home, crawl.StartURL), crawlEntry(crawl)}
		}
	}
	out := &InventoryResult{}
	return fill(out, &out.Sites, sites, w, manyItems), nil
}

func crawlEntry(crawl *storage.Crawl) CrawlEntry {
	started := crawl.StartedAt.UTC().Truncate(time.Second)
	return CrawlEntry{crawl.ID, crawl.State, started, listing.OwnPages(crawl), assess.Of(crawl).Missed == ""}
}

// FactsInput is the arguments of get_site_facts.
type FactsInput struct {
	Kind inventory.FactKind `json:"kind,omitempty" jsonschema:"Default: the largest few of each kind."`

	Selection
	Window
}

// FactsResult is a page of a site's facts.
type FactsResult struct {
	Provenance
	// Unknown says why counts may be too low, and facts missing.
	Unknown string `json:"unknown,omitempty"`
	// Counts says how many there are of each kind. Only the largest 200 of one can be listed.
	Counts []KindCount `json:"counts"`
	Paging
	Facts []inventory.Fact `json:"facts"`
}

// GetSiteFacts lists what a crawl shows of a site's structure and of how to reach its owner.
func (t *Tools) GetSiteFacts(ctx context.Context, in FactsInput) (*FactsResult, error) {
	if err := checkChoice("kind", inventory.FactKinds(), in.Kind); err != nil {
		return nil, err
	}
	return ask(ctx, t, question{in.Selection, in.Window, ""}, func(crawl *archive.Crawl) (*FactsResult, error) {
		sheet, err := t.inv.Facts(ctx, crawl, inventory.FactOptions{})
		if err != nil {
			return nil, err
		}
		out := &FactsResult{Provenance: provenanceOf(crawl), Unknown: sheet.Unknown}
		for i, fact := range sheet.Facts {
			if i == 0 || fact.Kind != sheet.Facts[i-1].Kind {
				out.Counts = append(out.Counts, KindCount{string(fact.Kind), sheet.Omitted[fact.Kind]})
			}
			out.Counts[len(out.Counts)-1].Count++
		}
		facts := keep(sheet.Facts, func(fact inventory.Fact) bool { return fact.Kind == in.Kind })
		if in.Kind == "" {
			facts = interleave(sheet.Facts)
		}
		return fill(out, &out.Facts, facts, in.Window, manyItems), nil
	})
}

// interleave takes a fact of each kind in turn, or a site's sections would fill the first page and hide its phone number.
func interleave(facts []inventory.Fact) []inventory.Fact {
	type turn struct {
		round int
		fact  inventory.Fact
	}
	rounds := map[inventory.FactKind]int{}
	turns := convert(facts, func(fact inventory.Fact) turn {
		rounds[fact.Kind]++
		fact.Sources = first(fact.Sources, 2)
		return turn{rounds[fact.Kind], fact}
	})
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.round, b.round) })
	return convert(turns, func(t turn) inventory.Fact { return t.fact })
}
