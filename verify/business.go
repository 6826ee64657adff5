package verify

import (
	"context"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/schema"
)

// BusinessExtractor returns the extractor that reads a page's address, phone number and opening hours. A site
// read has it already. Add it to any other crawl's [sitewalk.Wiring], and the audit and the facts use its result.
func BusinessExtractor() sitewalk.Extractor {
	return sitewalk.NewExtractor(business.ExtractorName, func(_ context.Context, page *sitewalk.PageContent) (*business.Details, error) {
		graph := schema.Read(page.Details.StructuredData)
		details := business.Read(graph, page.Links, page.Text)
		details.Contacts = business.Contacts(graph, page.Links)
		return &details, nil
	})
}
