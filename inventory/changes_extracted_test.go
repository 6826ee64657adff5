package inventory_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

var priceField = extract.Field{Name: "price", Kind: extract.CSS, Expr: "i@data-price"}

// pricedShop has a price that only its markup shows on each page.
func pricedShop() edition {
	return hatShop().each(func(path, page string) string { return page + `<i data-price="` + path + ` 10"></i>` })
}

func TestChangesFollowKeptFields(t *testing.T) {
	shop := pricedShop()
	for _, c := range []changeCase{
		{name: "other markup", after: shop.replacing("<i ", "<i class=new ")},
		{name: "a value", after: shop.replacing("/caps 10", "12"), want: []string{"field: /caps changed price: “/caps 10” became “12”"}},
		{name: "emptied", after: shop.replacing("/caps 10", ""), want: []string{"field: /caps changed price: “/caps 10” became “”"}},
		{name: "every value", after: shop.replacing(` 10"`, ` 12"`), want: []string{"field: 6 pages changed price"}},
		{name: "lost", after: hatShop(), want: []string{"field: 6 pages lost price"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			store := memory.New()
			f := newFixture(t, store)
			before, after := f.crawlWith(sitewalk.Options{}, shop.routes()), f.crawlWith(sitewalk.Options{}, c.after.routes())
			// The first comparison is cached, and must not hide the field from the second.
			for _, want := range [][]string{nil, c.want} {
				changes, err := f.Changes(t.Context(), before, after)
				f.must(err)
				if diff := cmp.Diff(want, summariesOf(changes.Entries, ""), cmpopts.EquateEmpty()); diff != "" {
					t.Fatalf("(-want +got):\n%s", diff)
				}
				if want != nil && (changes.Entries[0].Field != "price" || changes.Counts[0].Kind != inventory.ChangeField) {
					t.Errorf("got %+v", changes)
				}
				f.must(extract.Keep(t.Context(), store, after.Site, priceField))
			}
		})
	}
}

func TestFieldsWithoutHTMLAreACaveat(t *testing.T) {
	store := memory.New()
	f := newFixture(t, store)
	before := f.crawlWith(sitewalk.Options{Keep: sitewalk.KeepContent}, pricedShop().routes())
	after := f.crawlWith(sitewalk.Options{}, hatShop().routes())
	f.must(extract.Keep(t.Context(), store, after.Site, priceField))
	changes, err := f.Changes(t.Context(), before, after)
	f.must(err)
	caveats := strings.Join(changes.Caveats, "\n")
	if len(changes.Entries) > 0 || !strings.Contains(caveats, "fields (price) are not compared: the HTML of crawl 1") {
		t.Errorf("got %v, with the caveats %s", changes.Entries, caveats)
	}
}
