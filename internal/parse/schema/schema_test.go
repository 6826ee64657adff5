package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/storage"
)

// read takes blocks with ' for ", parted by blank lines.
func read(t *testing.T, blocks string) *Graph {
	t.Helper()
	var data []storage.StructuredData
	for block := range strings.SplitSeq(strings.ReplaceAll(blocks, "'", `"`), "\n\n") {
		if !json.Valid([]byte(block)) {
			t.Fatalf("invalid fixture: %s", block)
		}
		data = append(data, storage.StructuredData{JSON: []byte(block)})
	}
	return Read(data)
}

const yoast = `{'@context':'https://schema.org','@graph':[
	{'@type':'Article','@id':'https://a.test/p#article','headline':'Bread','author':{'@id':'https://a.test/#ann'},
		'datePublished':'2025-01-01','dateModified':'2025-03-04T05:06:07+00:00','mainEntityOfPage':{'@id':'https://a.test/p'}},
	{'@type':'WebPage','@id':'https://a.test/p','breadcrumb':{'@id':'https://a.test/p#crumbs'}},
	{'@type':'BreadcrumbList','@id':'https://a.test/p#crumbs','itemListElement':[
		{'@type':'ListItem','position':1,'name':'Home','item':'https://a.test/'},{'@type':'ListItem','position':2,'name':'Bread'}]},
	{'@type':'WebSite','publisher':{'@id':'https://a.test/#org'}},{'@type':'Organization','@id':'https://a.test/#org','name':'A'},
	{'@type':'Person','@id':'https://a.test/#ann','name':'Ann'}]}`

func TestOrdinaryMarkupHasNoGaps(t *testing.T) {
	for name, blocks := range map[string]string{
		"Yoast post":   yoast,
		"Yoast home":   `{'@type':'BreadcrumbList','itemListElement':[{'position':1,'name':'Home'}]}`,
		"Yoast author": `[{'@type':'ProfilePage','@id':'p','name':'x'},{'@type':'Person','name':'Ann','mainEntityOfPage':{'@id':'p'}}]`,
		"WooCommerce": `{'@type':'Product','name':'Hat','offers':[{'@type':'Offer','priceSpecification':[{'price':'9'}]}],
			'review':[{'@type':'Review','author':{'name':'Bo'},'reviewRating':{'ratingValue':5}}]}`,
		"Shopify variants": `{'@type':'ProductGroup','name':'Hat','hasVariant':[{'@type':'Product','offers':{'price':0}},{'url':'/red'}]}`,
		"review plug-in": `{'@type':'Product','@id':'https://a.test/hat#product','name':'Hat'}

			{'@type':'Product','@id':'/hat#product','aggregateRating':{'ratingValue':4,'reviewCount':2}}`,
		"microdata breadcrumbs": `{'@type':'BreadcrumbList','itemListElement':[{'position':'1','name':'A','item':{'@type':'WebPage'}},
			{'position':'2','item':{'@type':'Thing','name':'B'}},{'position':'3','name':'C'}]}`,
		"nested mentions": `{'@type':'Event','name':'Gig','startDate':'2026','offers':{'url':'/'},'organizer':{'@type':'Store','name':'S'},
			'location':{'@type':'BarOrPub','address':'1 High St'}}`,
		"flattened mentions": `[{'@type':'Review','author':'Bo','reviewRating':{'ratingValue':1},'itemReviewed':{'@id':'r'}},
			{'@type':'Restaurant','@id':'r','name':'R'}]`,
		"catalogue":    `{'@type':'OfferCatalog','itemListElement':[{'@type':'Offer','itemOffered':{'@type':'Product','name':'P'}}]}`,
		"stubs":        `[{'@type':'Product','@id':'a'},{'@type':'Product','name':'P','offers':{'@id':'elsewhere'}}]`,
		"online event": `{'@type':'Event','name':'E','startDate':'2026','location':{'@type':'VirtualLocation','url':'/'}}`,
		"prefixes":     `{'@type':'schema:Recipe','http://schema.org/name':{'@value':'Pie'},'schema:image':{'@list':['a.png']}}`,
		"FAQ":          `[{'@type':'FAQPage','mainEntity':{'@type':'Question','name':'Q'}},{'@type':'HowTo','url':'/'}]`,
		"cycle":        `{'@id':'a','mainEntity':{'@id':'b','mainEntity':{'@id':'a'}}}`,
	} {
		if gaps := read(t, blocks).Gaps(); gaps != nil {
			t.Errorf("%s: %v", name, gaps)
		}
	}
}

func TestGapsNameWhatIsMissing(t *testing.T) {
	for blocks, want := range map[string]string{
		`{'@type':['Organization','Bakery'],'name':'B',` +
			`'address':{'streetAddress':' '}}`: "Bakery address (B)",
		`{'@type':'WebPage','mainEntity':{'@type':'Product',` +
			`'name':'P'}}`: "Product review, aggregateRating or offers (P)",
		`{'@type':'Product','name':'P','offers':[{'url':'a'},` +
			`{'url':'b'}]}`: "Offer price (P)",
		`{'@type':'Product','name':'P','offers':{'@type':'AggregateOffer',` +
			`'lowPrice':1}}`: "AggregateOffer priceCurrency (P)",
		`{'@type':'Product','name':'P','review':{'author':'Bo'}}`: "Review reviewRating (P)",
		`{'@type':'AggregateRating','ratingValue':4}`: "AggregateRating " +
			"ratingCount or reviewCount (); AggregateRating itemReviewed ()",
		`{'@type':'MusicEvent','name':'E','startDate':'2026',` +
			`'location':{'name':'Hall'}}`: "MusicEvent location.address (E)",
		`{'@type':'BreadcrumbList','itemListElement':[{'position':1,'name':'A'},{'name':'B'},{'position':3,` +
			`'name':'C'}]}`: "BreadcrumbList itemListElement.item (); BreadcrumbList itemListElement.position ()",
		`{'@type':'Recipe','name':'R','image':''}`: "Recipe image (R)",
		`{'@type':'JobPosting','title':'J','description':'d','datePosted':'1',` +
			`'hiringOrganization':'O'}`: "JobPosting jobLocation (J)",
		`{'@type':'VideoObject','name':'V','thumbnailUrl':'t'}`:      "VideoObject uploadDate (V)",
		`{'@type':'WebApplication','name':'W','offers':{'price':0}}`: "WebApplication aggregateRating or review (W)",
		`{'@type':'QAPage','mainEntity':{'@type':'Question','name':'Q',` +
			`'answerCount':1,'acceptedAnswer':{'url':'/'}}}`: "Answer text (Q)",
		`{'@type':'ProfilePage','name':'P'}`: "ProfilePage mainEntity (P)",
		`{'@type':'DiscussionForumPosting','author':{'url':'/'},'datePublished':'1',` +
			`'text':'t'}`: "DiscussionForumPosting author.name ()",
		`{'@type':'ItemList','itemListElement':{'position':1,'item':{'@type':'Course','name':'C',` +
			`'url':'/'}}}`: "ItemList a third course (); Course description (C)",
		`{'@type':'Dataset','name':'D','description':'Short'}`: "Dataset a description of 50 to 5,000 characters (D)",
	} {
		var got []string
		for _, gap := range read(t, blocks).Gaps() {
			got = append(got, fmt.Sprintf("%s %s (%s)", gap.Type, gap.Property, gap.Item))
		}
		if diff := cmp.Diff(want, strings.Join(got, "; ")); diff != "" {
			t.Errorf("%s:\n%s", blocks, diff)
		}
	}
}

func TestOnlyThePagesOwnArticleCounts(t *testing.T) {
	const teaser = `{'@type':'BlogPosting','headline':'Part 1','dateModified':'2026-01-01'}`
	for _, test := range []struct {
		name, blocks string
		want         Article
		found        bool
		modified     string
	}{
		{"beside a teaser", yoast + "\n\n" + teaser, Article{true, true}, true, "2025-03-04"},
		{
			"described twice", `[` + teaser + `,{'@type':'Article','headline':'Part 1 | Site','author':'Ann'}]`,
			Article{true, true}, true, "2026-01-01",
		},
		{
			"bare", `{'@type':'NewsArticle','headline':'N','author':{'name':''},'comment':{'dateModified':'2026-01-01'}}`,
			Article{}, true, "",
		},
		{"teasers", `[` + teaser + `,{'@type':'BlogPosting','headline':'Part 10'}]`, Article{}, false, ""},
		{"archive", `[` + teaser + `,{'@type':'CollectionPage','dateModified':'2024-02-02'}]`, Article{}, false, "2024-02-02"},
	} {
		g := read(t, test.blocks)
		if got, found := g.Article(); got != test.want || found != test.found {
			t.Errorf("%s: Article() = %v, %v", test.name, got, found)
		}
		if got := g.Modified().Truncate(24 * time.Hour); !got.Equal(ParseDate(test.modified)) {
			t.Errorf("%s: Modified() = %v", test.name, got)
		}
	}
}

func TestParseDateReadsISOForms(t *testing.T) {
	want := time.Date(2025, 3, 4, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2025-03-04", "20250304", "2025-03-04T00:00", "2025-03-04T00:00:00.000Z", "2025-03-04T01:00:00+01:00",
		"2025-03-03T19:00:00-0500", "2025-03-04 02:00:00 +0200", "2025-03-04 00:00:00 UTC",
	} {
		if got := ParseDate(text); !got.Equal(want) {
			t.Errorf("%q: %v", text, got)
		}
	}
	for _, text := range []string{"", "2025", "04/03/2025", "2025-13-01"} {
		if got := ParseDate(text); !got.IsZero() {
			t.Errorf("%q: %v", text, got)
		}
	}
}

func TestSharedPartsAreJudgedOnce(t *testing.T) {
	const n = 30_000
	start := time.Now()
	read(t, `[`+strings.Repeat(
		`{'@type':'Event','location':{'@id':'l'}},{'@id':'l','name':'x'},{'@type':'JobPosting','jobLocation':{'@id':'j'}},`+
			`{'@id':'j','address':{'name':'x'}},`, n)+`{}]`).Gaps()
	if took := time.Since(start); took > 30*time.Second {
		t.Errorf("took %v", took)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(strings.ReplaceAll(yoast, "'", `"`))
	f.Add(`{"@type":["Product","ItemList"],"@id":"_:a","hasVariant":{"@id":"_:a"},"review":[[{"author":{"@value":1}}]]}`)
	f.Fuzz(func(t *testing.T, block string) {
		data := []storage.StructuredData{{JSON: []byte(block)}}
		g := Read(data)
		g.Article()
		g.Modified()
		if diff := cmp.Diff(g.Gaps(), Read(data).Gaps()); diff != "" {
			t.Error(diff)
		}
	})
}

func FuzzParseDate(f *testing.F) {
	f.Add("2025-03-04 02:00:00 +0200")
	f.Fuzz(func(_ *testing.T, text string) { ParseDate(text) })
}
