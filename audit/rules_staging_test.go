package audit_test

import (
	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// furtherHost adds a host whose root leads to the homepage.
func furtherHost(host string) edit {
	root := route("https://"+host+"/", testsite.Redirect("https://example.test/"))
	return together(crawledWith(sitewalk.Options{Hosts: []string{host}}), root)
}

func stagingFixtures() fixtures {
	const staging, dev = "https://staging.example.test", "https://dev.example.test"
	markup := func(markup string) edit { return onA(body(markup)) }
	href := func(url string) edit { return onA(linksTo(url)) }
	return fixtures{
		"link.staging": {
			trip("a link", "Refers to staging.example.test", href(staging+"/b")),
			trip("a provider's preview", "example.wpengine.com", href("https://example.wpengine.com/b")),
			trip("a script and a style, as one cause", "the script "+dev+"/a.js",
				markup(`<script src="`+dev+`/a.js"></script><link rel=stylesheet href="`+dev+`/a.css">`)).at("/a", "/a").withCauses(1),
			trip("a canonical", "the canonical "+staging, onA(defersTo(staging+"/a"))).also("canonical.elsewhere", "/a"),
			trip("a further host's copy", "Refers to staging.help.test", href("https://staging.help.test/b"), furtherHost("help.test")),
			miss("a further host", href(dev+"/"), furtherHost("dev.example.test")).also("redirect.linked", "/a"),
			miss("a site for developers", markup(`<a href="`+dev+`/logo.png">For developers</a>`)),
			miss("another owner's", href("https://staging.other.test/"), href("https://dev.to/")),
			miss("on the copy itself", servedAt(staging), href("https://uat.example.test/")),
		},
	}
}
