package urls

import (
	"strings"
	"testing"
)

func TestStagingOf(t *testing.T) {
	for _, test := range []struct {
		site  string
		want  Staging
		hosts string
	}{
		{"www.acme.com", SurelyStaging, `staging.acme.com staging2.acme.com www.staging.acme.com www-stg.acme.com api.uat.acme.com
			staging-cdn.acme.com acme.wpengine.com acmestg.wpengine.com dev-acme.pantheonsite.io deploy-preview-7--acme.netlify.app
			acme-git-fix-team.vercel.app 1a2b3c.acme.pages.dev blog-acme-com-preprod.go-vip.net acme-staging.herokuapp.com`},
		{"www.acme.com", MaybeStaging, "dev.acme.com test.acme.com stage.acme.com preview.acme.com www-dev.acme.com"},
		{"www.acme.com", NotStaging, `acme.com www.acme.com developer.acme.com devices.acme.com support-dev.acme.com home-staging.acme.com
			dev.to test.acme.org staging.other.com other.netlify.app acme-docs.vercel.app acmeforge.pages.dev staging.notacme.com`},
		{"shop.acme.co.uk", MaybeStaging, "dev.shop.acme.co.uk shop-test.acme.co.uk"},
		{"shop.acme.co.uk", NotStaging, "dev.acme.co.uk staging.other.co.uk"},
		{"staging.acme.com", NotStaging, "staging.acme.com dev.acme.com cdn.staging.acme.com acme.wpengine.com"},
		{"acme.netlify.app", NotStaging, "deploy-preview-7--acme.netlify.app"},
		{"dev.to", NotStaging, "assets.dev.to"},
		{"dev.to", SurelyStaging, "staging.dev.to"},
		{"localhost:3000", NotStaging, "staging.localhost"},
	} {
		for host := range strings.FieldsSeq(test.hosts) {
			if got := StagingOf("https://"+test.site+"/", "https://"+host+"/"); got != test.want {
				t.Errorf("%s beside %s: got %d, want %d", host, test.site, got, test.want)
			}
		}
	}
}

func TestAStagingSubdomainIsAnotherSite(t *testing.T) {
	for _, test := range []struct {
		start, url string
		want       bool
	}{
		{"https://acme.com/", "https://staging.acme.com/", false},
		{"https://acme.com/", "https://dev.acme.com/", true},
		{"https://staging.acme.com/", "https://staging.acme.com/a", true},
		{"https://staging.acme.com/", "https://blog.staging.acme.com/", true},
	} {
		if got := NewScope(test.start, Bounds{Scope: "domain"}).HasHost(test.url); got != test.want {
			t.Errorf("the site at %s has %s: %v", test.start, test.url, got)
		}
	}
}
