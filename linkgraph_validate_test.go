package sitewalk_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/sitewalk-go/sitewalk"
)

func TestValidateGraph(t *testing.T) {
	type pages = []sitewalk.GraphPage
	home := sitewalk.GraphPage{URL: "home"}
	toHome, away := []sitewalk.GraphLink{{URL: "home"}}, []sitewalk.GraphLink{{URL: "away"}}
	for want, input := range map[string]pages{
		`the home "home" is not among the pages`:                     {{URL: "home/"}},
		`the home "home" is broken`:                                  {{URL: "home", Broken: true}},
		`the home "home" redirects, and not to a page`:               {{URL: "home", RedirectsTo: "home"}},
		`"home" is given twice`:                                      {home, home},
		`"a" is given twice`:                                         {home, {URL: "a", Broken: true}, {URL: "a"}},
		`"a" is both broken and a redirect`:                          {home, {URL: "a", Broken: true, RedirectsTo: "home"}},
		`"a" is broken, so its links do not count`:                   {home, {URL: "a", Broken: true, Links: toHome}},
		`"a" is a redirect, so its links do not count`:               {home, {URL: "a", RedirectsTo: "home", Links: toHome}},
		`every link is to a URL that was not given, such as "away"`:  {home, {URL: "a", Links: away}},
		`the home "home" is not among the pages; "a" is given twice`: {{URL: "a"}, {URL: "a"}},
		`"home" is given twice; "home" is given twice; and 89 more`:  slices.Repeat(pages{home}, 100),
		`invalid link graph: the home "home" is not among the pages`: {},
		`link graph: the home "home" redirects, and not to a page`:   {{URL: "home", RedirectsTo: "away"}},
	} {
		err := sitewalk.ValidateGraph("home", slices.Values(input))
		wantError(t, err, want)
		equal(t, "the error matches", errors.Is(err, sitewalk.ErrInvalid), true)
	}
	for name, input := range map[string]pages{
		"one page that links away": {{URL: "home", Links: away}},
		"a home that redirects":    {{URL: "home", RedirectsTo: "a"}, {URL: "a"}},
		"some ways out":            {{URL: "a", Links: toHome}, {URL: "home", Links: away}, {URL: "b", RedirectsTo: "away"}},
	} {
		if err := sitewalk.ValidateGraph("home", slices.Values(input)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
