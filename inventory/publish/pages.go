package publish

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// Omission is why a page is not listed. Later releases may add omissions.
type Omission string

// The omissions.
const (
	OmittedUtility      Omission = "utility"       // it belongs to a storage.Family
	OmittedNotIndexable Omission = "not_indexable" // noindex, expired, or canonical elsewhere
	OmittedDisallowed   Omission = "disallowed"    // robots.txt keeps search engines from it
	OmittedCredentials  Omission = "credentials"   // its URL has a token, or the placeholder of one
	OmittedLength       Omission = "length"        // its URL has under 12 characters, or 2,048 or more
	OmittedElsewhere    Omission = "elsewhere"     // it is not under the base
	OmittedNoContent    Omission = "no_content"    // it is blank, says that it was not found, or only forwards
	OmittedCopy         Omission = "copy"          // it repeats a listed page, and does not name itself as canonical
)

func (o Omission) phrase() string {
	return map[Omission]string{
		OmittedUtility:      "with a utility URL",
		OmittedNotIndexable: "not indexable",
		OmittedDisallowed:   "closed to search engines by robots.txt",
		OmittedCredentials:  "with a credential in the URL",
		OmittedLength:       "with a URL too long or too short",
		OmittedElsewhere:    "on another host or in another folder",
		OmittedNoContent:    "without content",
		OmittedCopy:         "copying another",
	}[o]
}

// The protocol's limits for a URL.
const (
	minURLLength = 12
	maxURLLength = 2047
)

// choose finds the pages to list.
func (s *selection) choose(ctx context.Context) error {
	googlebot, err := assess.RobotsByOrigin(ctx, s.Site, &s.Crawl.Crawl, assessed.Googlebot)
	if err != nil {
		return err
	}
	otherBases := map[string]bool{}
	for _, page := range s.Pages {
		origin := urls.Origin(page.URL)
		why := s.omissionByRecord(page, googlebot[origin])
		if why == "" {
			s.pages = append(s.pages, page)
			continue
		}
		s.source.LeftOut[why]++
		if why == OmittedElsewhere && origin != urls.Origin(s.source.Base) {
			otherBases[origin+"/"] = true
		}
	}
	s.source.OtherBases = slices.Sorted(maps.Keys(otherBases))
	if s.Minimal { // Its excerpts cannot tell a copy or an empty page.
		return nil
	}
	return s.chooseByContent(ctx)
}

func (s *selection) omissionByRecord(page *model.Row, allows func(url string) bool) Omission {
	switch length := len(location(page.URL)); {
	case page.Utility():
		return OmittedUtility
	case !page.Indexable:
		return OmittedNotIndexable
	case allows != nil && !allows(page.URL):
		return OmittedDisallowed
	case strings.Contains(page.URL, "***") || secret.HasListedToken(page.URL):
		return OmittedCredentials
	case length < minURLLength || length > maxURLLength:
		return OmittedLength
	case s.Report.IsStandIn(page.URL) && s.missed() == "": // Otherwise the page is expected back.
		return OmittedNoContent
	case !strings.HasPrefix(page.URL, s.source.Base):
		return OmittedElsewhere
	}
	return ""
}

func (s *selection) chooseByContent(ctx context.Context) error {
	kinds := make(map[*model.Row]pagekind.Kind, len(s.pages))
	err := s.Visit(ctx, s.pages, model.Text|model.Details, func(_ int, page *model.Content) {
		kinds[page.Row] = pagekind.Of(page.Page, &page.Details, page.Text, page.Graph.Outbound, pagekind.ShellWords)
	})
	s.pages = slices.DeleteFunc(s.pages, func(page *model.Row) bool {
		original := s.Original(page)
		_, isListed := kinds[original]
		switch kind := kinds[page]; {
		case kind == pagekind.Empty || kind == pagekind.RefreshStub || kind == pagekind.SoftNotFound:
			s.source.LeftOut[OmittedNoContent]++
			return true
		case kind == pagekind.EmptyShell: // An app's routes all look alike.
			s.shells++
		case isListed && isCopy(page, original):
			s.source.LeftOut[OmittedCopy]++
			return true
		}
		return false
	})
	return err
}

// isCopy asks for the same markup as well as the same words, since pages may differ only in their pictures.
func isCopy(page, original *model.Row) bool {
	isAlike := page.ContentHash == original.ContentHash ||
		page.IsHTML() && page.Blobs.Details == original.Blobs.Details && page.Blobs.Links == original.Blobs.Links
	return page != original && page.Canonical != page.URL && isAlike
}

var percentEscape = regexp.MustCompile(`%(?:[0-9A-Fa-f]{2})?`)

// location returns a URL as RFC 3986 wants it, which is stricter than browsers are.
func location(url string) string {
	target := urls.Escape(urls.RequestURI(url), func(c byte) bool {
		return c <= ' ' || c > '~' || strings.IndexByte("\"<>[\\]^`{|}", c) >= 0
	})
	return urls.Origin(url) + percentEscape.ReplaceAllStringFunc(target, func(escape string) string {
		if escape == "%" {
			return "%25"
		}
		return escape
	})
}
