package sitewalk_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestValidateFindsWhatACrawlWouldRefuse(t *testing.T) {
	// Any use of this store panics, and a site read has no authoriser here.
	crawler, err := sitewalk.New(struct{ storage.Storage }{}, sitewalk.Options{
		Profile: sitewalk.ProfileSiteRead,
		URLs:    []string{"https://example.test/a"},
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := crawler.Validate("shop", "example.test"); err != nil {
		t.Errorf("a good request is refused: %v", err)
	}
	for _, test := range []struct{ site, url, want string }{
		{"shop", "ftp://example.test", "invalid URL"},
		{"", "example.test", "site key"},
		{"shop", "other.test", "outside the site"},
		{"shop", "example.test/cdn-cgi/trace", "an image"},
	} {
		err := crawler.Validate(test.site, test.url)
		if !errors.Is(err, sitewalk.ErrInvalid) || !strings.Contains(err.Error(), test.want) {
			t.Fatalf("%+v: got %v", test, err)
		}
		if _, refusal := crawler.CrawlAs(t.Context(), test.site, test.url); refusal == nil || refusal.Error() != err.Error() {
			t.Errorf("%+v: Validate says %q and CrawlAs %v", test, err, refusal)
		}
	}
}
