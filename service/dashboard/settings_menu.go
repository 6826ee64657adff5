package dashboard

import "slices"

// menuItem leads to one of the pages under the Settings tab.
type menuItem struct {
	Route, Label string
	// forAdded is true if only a site that the service has can have the page.
	forAdded bool
	Href     string
	Current  bool
}

// SettingsMenu returns the pages under the Settings tab, and marks the one with a route.
func (f *frame) SettingsMenu(current string) []menuItem {
	items := []menuItem{
		{Route: "settings", Label: "Crawling"},
		{Route: "address", Label: "Address", forAdded: true},
		{Route: "exclusions", Label: "Exclusions", forAdded: true},
		{Route: "segments", Label: "Segments"},
		{Route: "fields", Label: "Fields"},
		{Route: "alerts", Label: "Alerts", forAdded: true},
		{Route: "ownership", Label: "Ownership"},
		{Route: "brand", Label: "Client's name and logo"},
	}
	items = slices.DeleteFunc(items, func(item menuItem) bool { return item.forAdded && f.Site.Added == nil })
	for i := range items {
		items[i].Href = address(items[i].Route, f.Site.Key)
		items[i].Current = items[i].Route == current
	}
	if f.Site.Added == nil {
		items[0].Href = address("add", f.Site.Key)
	}
	return items
}
