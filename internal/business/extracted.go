package business

import (
	"encoding/json"

	"github.com/sitewalk-go/sitewalk/storage"
)

// ExtractorName is the name under which a page's record holds its [Details].
const ExtractorName = "sitewalk/business"

// Extracted returns the details in a page's record, and false if the crawl did not read them.
func Extracted(page *storage.Page) (details Details, ok bool) {
	for _, extracted := range page.Extracted {
		if extracted.Name == ExtractorName {
			err := json.Unmarshal(extracted.Value, &details)
			return details, err == nil
		}
	}
	return details, false
}
