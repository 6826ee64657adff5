package inventory

import (
	"path"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

var (
	// utilityName is the last part of the URL of a page that any site has, whatever its subject.
	utilityName = regexp.MustCompile(`^(?:(?:privacy|returns?|refunds?|shipping|delivery|legal|accessibility)[-_]?(?:policy|notice|statement)|` +
		`cookies?[-_]?(?:policy|notice)|terms(?:[-_].*(?:conditions|use|service))?|(?:about|contact)(?:[-_]?us)?|` +
		`privacy|returns|legal|disclaimer|imprint|site-?map|log-?in|sign-?in|(?:my-)?account|cart|basket|checkout|` +
		`impressum|datenschutz|agb|kontakt|mentions-legales|cgv|aviso-legal|contacto)$`)
)

// seriesStart returns the first page of the series that a page continues, as /blog/ for /blog/page/2. That is the
// page itself if it continues none. A number without such a first page may as well name a page.
func (s *cachedCrawl) seriesStart(page int) int {
	first, second := urls.Paged(s.Pages[page].URL)
	if _, isListing := s.LandingID(second); !isListing {
		return page
	}
	for _, ending := range []string{"", "/", "/index.html"} {
		if start, ok := s.LandingID(first + ending); ok {
			return s.Original[start]
		}
	}
	return page
}

// hasUtilityName reports whether a page's URL is such as /privacy or /contact-us.html.
func (s *cachedCrawl) hasUtilityName(page int) bool {
	name := path.Base(urls.Path(s.Pages[page].URL))
	return utilityName.MatchString(strings.ToLower(strings.TrimSuffix(name, path.Ext(name))))
}

// findMenu returns the pages that most of some pages link to outside their content.
func findMenu(table *model.LinkTable, original, pages []int) map[int]bool {
	counts, last := make([]int, len(original)), make([]int, len(original))
	inMenu := map[int]bool{}
	for _, page := range pages {
		for _, row := range table.ByPage[page] {
			form := &table.Forms[row.Form]
			if form.Target < 0 || row.InContent || last[original[form.Target]] == page+1 {
				continue
			}
			target := original[form.Target]
			counts[target]++
			last[target] = page + 1
			if model.PrevalenceOf(counts[target], len(pages)) == model.Dominant {
				inMenu[target] = true
			}
		}
	}
	return inMenu
}
