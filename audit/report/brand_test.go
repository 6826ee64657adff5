package report

import (
	"errors"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

const svgLogo = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1"><script>alert(1)</script></svg>`

func TestAReportCarriesTheKeptBrandUnlessGivenAnother(t *testing.T) {
	f := crawled(t, Tree(1, 1), sitewalk.Options{}).auditedBy()
	f.report().neverSays("header", "Prepared for")

	must(t, SaveBrand(t.Context(), f.store, f.crawl.Site, Brand{Client: " <b>Ann & Co ", Logo: []byte(svgLogo)}))
	d := f.report()
	d.says("header", "Prepared for <b>Ann & Co")
	d.says("title", "for <b>Ann & Co")
	if images := d.named("img"); len(images) != 1 || !strings.HasPrefix(attribute(images[0], "src"), "data:image/svg+xml;base64,") {
		t.Errorf("the logo is not one embedded image")
	}
	if strings.Contains(d.source, "alert(1)") {
		t.Error("the logo's markup is in the report")
	}

	d = f.reportWith(Options{Client: "Bob"}, defaultLimits())
	if d.says("header", "Prepared for Bob"); len(d.named("img")) != 1 {
		t.Error("another name took the logo away")
	}

	must(t, SaveBrand(t.Context(), f.store, f.crawl.Site, Brand{}))
	if d := f.report(); len(d.named("img")) > 0 || strings.Contains(d.source, "Ann") {
		t.Error("the brand was not removed")
	}
}

func TestABadBrandIsRefused(t *testing.T) {
	f := crawled(t, Tree(1, 1), sitewalk.Options{}).auditedBy()
	for _, brand := range []Brand{{Client: "Two\nlines"}, {Client: strings.Repeat("é", MaxClientLength+1)}, {Logo: []byte("%PDF-1.7")}} {
		_, made := Make(t.Context(), f.store, f.crawl, Options{Client: brand.Client, Logo: brand.Logo})
		if saved := SaveBrand(t.Context(), f.store, f.crawl.Site, brand); !errors.Is(saved, sitewalk.ErrInvalid) ||
			!errors.Is(made, sitewalk.ErrInvalid) {
			t.Errorf("%q: saving gave %v, and making %v", brand, saved, made)
		}
	}
}

func TestADamagedBrandHoldsUpNoReport(t *testing.T) {
	f := crawled(t, Tree(1, 1), sitewalk.Options{}).auditedBy()
	must(t, f.store.PutDocuments(t.Context(), []storage.Document{{Site: f.crawl.Site, Key: brandKey, Value: []byte("junk")}}))
	f.report().neverSays("header", "Prepared for")
	must(t, SaveBrand(t.Context(), f.store, f.crawl.Site, Brand{Client: "Ann"}))
	f.report().says("header", "Prepared for Ann")
}
