package parse

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestWhatAnElementHides(t *testing.T) {
	for tag, want := range map[string]bool{
		`div hidden`:           true,
		`div aria-hidden=TRUE`: true,
		`div style="top:0; DISPLAY : none!important"`: true,
		`div style="visibility:hidden"`:               true,
		`div class="menu d-none"`:                     true,
		`div class="modal fade"`:                      true,
		`div role=dialog`:                             true,
		`dialog`:                                      true,
		`noscript`:                                    true,
		`div`:                                         false,
		`div aria-hidden=false`:                       false,
		`div hidden role=tabpanel`:                    false,
		`div hidden=until-found`:                      false,
		`div style="overflow:hidden;--display:none"`:  false,
		`div class="overflow-hidden has-modal"`:       false,
		`div class="hidden md:flex"`:                  false,
		`div class="d-none d-lg-block"`:               false,
		`body style="display:none"`:                   false,
	} {
		const content = `<h2>Hats</h2><a href=/hats><img src=/hat.png></a>`
		doc := read(`<body><section><` + tag + `><div>` + content + `</section>` + content)
		if tag == "noscript" { // No end tag but its own closes it.
			doc = read(`<body><noscript>` + content + `</noscript>` + content)
		}
		details := doc.Details
		got := []bool{doc.Links[0].Hidden, details.Images[0].Hidden, cmp.Equal(details.HiddenHeadings, []int{0}), doc.ImagesWithoutAlt == 1}
		if !cmp.Equal(got, []bool{want, want, want, want}) || doc.Links[1].Hidden || details.Images[1].Hidden {
			t.Errorf("<%s> hides its link, image, heading and missing alt: %v; want %v, and nothing after it hidden", tag, got, want)
		}
	}
}

func TestHiddenTextStaysInTheText(t *testing.T) {
	doc := read(`<p>one <span class=hidden>two <b aria-hidden=true>three</b></span> four <span hidden>five</span>`)
	if want := []storage.Span{{Start: 4, End: 13}}; doc.Text != "one two three four" || !cmp.Equal(doc.Details.HiddenText, want) {
		t.Errorf("got %q with %v hidden, want %v", doc.Text, doc.Details.HiddenText, want)
	}
}

func TestALinksName(t *testing.T) {
	for html, want := range map[string]string{
		`<a href=/x aria-labelledby="b none a"></a><p id=a>hats</p><p id=b hidden>Buy</p><p id=a>caps`: "Buy hats",
		`<h2 id=a><i>Felt</i> hats</h2><a href=/x aria-labelledby=a aria-label=Caps></a>`:              "Felt hats",
		`<a href=/x aria-labelledby=a></a><img id=a alt=Hats src=/h.png>`:                              "Hats",
		`<a href=/x aria-labelledby=none title=Hats></a>`:                                              "Hats",
		`<a href=/x aria-labelledby=a id=a></a>`:                                                       "",
		`<a href=/x><b><svg aria-label=Hats><path/></svg></b></a>`:                                     "Hats",
		`<a href=/x><svg aria-labelledby=a></svg></a><p id=a>Hats`:                                     "Hats",
		`<a href=/x><svg><title>Hats</title></svg></a>`:                                                "Hats",
		`<a href=/x><img src=/h.png title=Hats></a>`:                                                   "Hats",
		`<a href=/x aria-label=Hats><i title=Icon></i></a>`:                                            "Hats",
		`<a href=/x><i title=Icon></i>Hats</a>`:                                                        "Hats",
		`<a href=/x></a><i title=Icon></i>`:                                                            "",
	} {
		if got := read(html).Links[0].Anchor; got != want {
			t.Errorf("%s is named %q, want %q", html, got, want)
		}
	}
}

func TestALinksMarksAreStored(t *testing.T) {
	doc := read(`<a href=#a role=button>A</a><a href=/b hidden>B</a><a href=/c aria-label="Read more on hats">Read more</a>` +
		`<a href=/d title="Read more">More</a><a href=#e data-bs-toggle=tab aria-hidden=true title="All about felt">here</a>`)
	blob, _ := codec.Links(doc.Links, nil)
	content, _ := codec.Content(blob.Data)
	links, err := codec.ReadLinks(content)
	if err != nil {
		t.Fatal(err)
	}
	var got [][3]bool
	for _, link := range links {
		got = append(got, [3]bool{link.Control, link.Hidden, link.Described})
	}
	want := [][3]bool{{true, false, false}, {false, true, false}, {false, false, true}, {}, {true, true, true}}
	if !cmp.Equal(got, want) || !cmp.Equal(links, doc.Links) {
		t.Errorf("got the marks %v, want %v", got, want)
	}
}
