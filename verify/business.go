package verify

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/verify/internal/phone"
)

// BusinessExtractor returns the extractor that reads a page's address, phone number and opening hours. A site
// read has it already. Add it to any other crawl's [sitewalk.Wiring], and the audit and the facts use its result.
func BusinessExtractor() sitewalk.Extractor {
	return sitewalk.NewExtractor(business.ExtractorName, readBusiness)
}

// minimalBusinessExtractor leaves out email addresses, which a site read does not report and which are often a person's.
func minimalBusinessExtractor() sitewalk.Extractor {
	return sitewalk.NewExtractor(business.ExtractorName, func(ctx context.Context, page *sitewalk.PageContent) (*business.Details, error) {
		details, err := readBusiness(ctx, page)
		details.Contacts = slices.DeleteFunc(details.Contacts, func(c business.Contact) bool { return c.Kind == business.Email })
		return details, err
	})
}

// readBusiness has a result for every page, so that a page that states nothing is told from one that was not read.
func readBusiness(_ context.Context, page *sitewalk.PageContent) (*business.Details, error) {
	details := business.Read(business.Page{
		URL: page.Page.URL, Language: page.Page.Language, StructuredData: page.Details.StructuredData,
		Links: page.Links, Text: page.Text, Main: page.Details.Main,
	}, phone.Place)
	return &details, nil
}
