package verify

import (
	"context"
	"slices"
	"strings"

	"github.com/nyaruka/phonenumbers"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/business"
)

// BusinessExtractor returns the extractor that reads a page's address, phone number and opening hours. A site
// read has it already. Add it to any other crawl's [sitewalk.Wiring], and the audit and the facts use its result.
func BusinessExtractor() sitewalk.Extractor {
	return sitewalk.NewExtractor(business.ExtractorName, readBusiness).WithInputs(sitewalk.Inputs{Text: true, Links: true, Details: true})
}

// minimalBusinessExtractor leaves out email addresses, which a site read does not report and which are often a person's.
func minimalBusinessExtractor() sitewalk.Extractor {
	return sitewalk.NewExtractor(business.ExtractorName, func(ctx context.Context, page *sitewalk.PageContent) (*business.Details, error) {
		details, err := readBusiness(ctx, page)
		details.Contacts = slices.DeleteFunc(details.Contacts, func(c business.Contact) bool { return c.Kind == business.Email })
		return details, err
	})
}

// readBusiness has a result for every page, so that a page that states nothing can be told from one that was not read.
func readBusiness(_ context.Context, page *sitewalk.PageContent) (*business.Details, error) {
	details := business.Read(business.Page{
		URL: page.Page.URL, Language: page.Page.Language, StructuredData: page.Details.StructuredData,
		Links: page.Links, Text: page.Text, Main: page.Details.Main,
	}, resolvePhone)
	return &details, nil
}

// resolvePhone is a [business.Numbering]. The numbering plans are large, so no package that every crawl needs imports them.
func resolvePhone(number, region string) (e164, country string) {
	parsed, err := phonenumbers.Parse(number, region)
	if err != nil || !phonenumbers.IsValidNumber(parsed) {
		return "", ""
	}
	country = phonenumbers.GetRegionCodeForNumber(parsed)
	// The library forgives a missing trunk prefix, by which a New York number would pass for a British one.
	// In India and Brazil it is usual to leave it out.
	digits := phonenumbers.NormalizeDigitsOnly(number)
	national := phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(parsed, phonenumbers.NATIONAL))
	lacksPrefix := !strings.Contains(number, "+") && digits == phonenumbers.GetNationalSignificantNumber(parsed) && digits != national
	if lacksPrefix && country != "IN" && country != "BR" {
		return "", ""
	}
	return phonenumbers.Format(parsed, phonenumbers.E164), country
}
