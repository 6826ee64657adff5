package business

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
	"github.com/sitewalk-go/sitewalk/storage"
)

// jsonLD takes JSON with ' for ".
func jsonLD(block string) []storage.StructuredData {
	return []storage.StructuredData{{Format: "json-ld", JSON: []byte(strings.ReplaceAll(block, "'", `"`))}}
}

// lines returns each contact's source and value.
func lines(details Details) (all []string) {
	for _, c := range details.Contacts {
		all = append(all, string(c.Source)+" "+c.Value)
	}
	return all
}

const bakery = `{'@type':'Bakery','@id':'b','name':'Bun &amp; Co','telephone':['020 7946 0000','020 7946 0001'],
	'address':{'streetAddress':'1 High St','addressLocality':'Leeds'},'openingHoursSpecification':[
	{'dayOfWeek':['https://schema.org/Monday','Tuesday'],'opens':'09:00:00','closes':'17:00'},
	{'dayOfWeek':'Sunday','opens':'00:00','closes':'00:00'},
	{'dayOfWeek':'Monday','opens':'10:00','closes':'11:00','validFrom':'2026-12-24'}]}`

func TestMarkupOfTheSitesOwnBusinessIsRead(t *testing.T) {
	of := func(name string, kind Kind, value string) Contact {
		return Contact{Kind: kind, Value: value, Name: name, Source: SourceJSONLD}
	}
	for block, want := range map[string]Details{
		bakery: {true, []Location{{"b", "Bun & Co", "1 High St, Leeds", "020 7946 0000, 020 7946 0001", "Mo,Tu 09:00-17:00"}}, []Contact{
			of("Bun & Co", Address, "1 High St, Leeds"), of("Bun & Co", Phone, "020 7946 0000"), of("Bun & Co", Phone, "020 7946 0001"),
			of("Bun & Co", Hours, "Mo,Tu 09:00-17:00"),
		}},
		`[{'@type':'Store','@id':'s','name':'S','telephone':'1'},{'@id':'s','telephone':'2'}]`: {
			Local: true, Locations: []Location{{ID: "s", Name: "S", Phone: "1"}, {ID: "s", Name: "S", Phone: "2"}},
		},
		`{'@type':'WebSite','publisher':{'@type':'Dentist','name':'D'}}`:                  {Local: true},
		`{'@type':'Organization','contactPoint':{'telephone':'555-0100'}}`:                {Contacts: []Contact{of("", Phone, "555-0100")}},
		`{'@type':'LocalBusiness','image':'a.png','address':'','openingHours':', , , ,'}`: {},
		`{'@type':'LocalBusiness','address':'{{address}}','openingHours':'undefined'}`:    {},
		`{'@type':'Review','itemReviewed':` + bakery + `}`:                                {},
		`{'@type':'ItemList','itemListElement':{'item':` + bakery + `}}`:                  {},
		`[{'@type':'Event','location':{'@id':'b'}},` + bakery + `]`:                       {},
	} {
		if diff := cmp.Diff(want, Read(Page{StructuredData: jsonLD(block)}, nil)); diff != "" {
			t.Errorf("%s:\n%s", block, diff)
		}
	}
}

func TestADetailIsKeptOnceFromItsMostDeliberateSource(t *testing.T) {
	links := []storage.Link{
		{URL: "tel:+442079460000"}, {URL: "tel:020%207946%200002;ext=4"}, {URL: "tel:"}, {URL: "tel:02079460009", Anchor: "Fax us"},
		{URL: "tel:ask-for-020-7946-0004-today"},
	}
	text := "1 High Street, Leeds LS1 4AB\nCall 020 7946 0002 or 020 7946 0003\nMontag und Dienstag 9–17 Uhr"
	want := []string{
		"json-ld 1 High St, Leeds", "json-ld 020 7946 0000", "json-ld 020 7946 0001", "link 020 7946 0002", "link 020-7946-0004",
		"text 020 7946 0003", "json-ld Mo,Tu 09:00-17:00",
	}
	if diff := cmp.Diff(want, lines(Read(Page{StructuredData: jsonLD(bakery), Links: links, Text: text}, nil))); diff != "" {
		t.Error(diff)
	}
}

func TestAVenuesDetailsCountOnlyOutsideTheMainContent(t *testing.T) {
	const details = "1 High Street, Leeds LS1 4AB\nTel. 020 7946 0000\n"
	page := Page{
		StructuredData: jsonLD(`{'@type':'Event','name':'Fair','location':` + bakery + `}`),
		Text:           details,
		Main:           &storage.Span{End: len(details)},
	}
	if got := lines(Read(page, nil)); got != nil {
		t.Errorf("in the main content: %q", got)
	}
	page.Text += details
	if got := lines(Read(page, nil)); len(got) != 2 {
		t.Errorf("in the footer too: %q", got)
	}
}

func TestContactsAreBounded(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "Branch\n%d High Street, Leeds LS1 4AB\nTel. 020 7946 0%03d\nOpen ", i+1, i)
		fmt.Fprintf(&text, "%s\n", strings.Repeat(fmt.Sprintf("Monday 8:%02d am - 5:00 pm, Friday 9:00 am - 4:00 pm, ", i%60), 8))
	}
	contacts := Read(Page{Text: text.String()}, nil).Contacts
	if len(contacts) != 3*maxContacts {
		t.Errorf("%d contacts", len(contacts))
	}
	for _, c := range contacts {
		if utf8.RuneCountInString(c.Value) > prose.MaxValue {
			t.Errorf("too long: %s", c.Value)
		}
	}
}

func TestLocationsThatShareALargeValueAreBounded(t *testing.T) {
	block := `[{'@id':'a','streetAddress':'` + strings.Repeat("High Street ", 500) + `'}`
	for i := range 400 {
		block += fmt.Sprintf(`,{'@type':'Store','name':'Branch %d','address':{'@id':'a'}}`, i)
	}
	size := 0
	for _, l := range Read(Page{StructuredData: jsonLD(block + "]")}, nil).Locations {
		size += len(l.Name) + len(l.Address)
	}
	if size == 0 || size > maxLocationBytes {
		t.Errorf("%d bytes", size)
	}
}

// floods are what a page of 1.5 MB may be filled with.
var floods = []string{
	"1", "1 ", "1-", "1.", "1\n", "A1", "9-5 ", "Mon 9-5 ", "Mon 9-5 x\n",
	"Monday ", "Tel 0123 ", "Tel 020 7946 0000 ", "+44 1 ", "12345 Town ",
	"1 High ", "1 High Street ", "LS1 4AB ", "Unit 1, ", "Via A 1 ", "市1-", "青森の県市1-",
	"東京都港区1", "24 ", "1 (((((((((((((((((((((((((((((((", "by appointment ",
	"Address: A 1, ", "City: 1 ", "from 9am ",
}

func TestWorkIsLinear(t *testing.T) {
	for _, flood := range floods {
		// Work that grew with the square of the length would take minutes.
		text := strings.Repeat(flood, 300_000/len(flood))
		start := time.Now()
		Read(Page{Text: text}, nil)
		if time.Since(start) > 20*time.Second {
			t.Errorf("%q took %v", flood, time.Since(start))
		}
	}
}

func BenchmarkFlood(b *testing.B) {
	for _, flood := range floods {
		text := strings.Repeat(flood, 1_500_000/len(flood))
		b.Run(flood, func(b *testing.B) {
			for b.Loop() {
				Read(Page{Text: text}, nil)
			}
		})
	}
}

// A fuzzer seldom comes upon the words that lead deep into the grammar, so this shuffles them.
func TestShuffledDetailsAreReadSafely(t *testing.T) {
	var words []string
	for _, test := range statedInText {
		words = append(words, strings.Fields(test.text)...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	gaps := []string{" ", " ", " ", " ", "\n", ", ", ""}
	for range 20_000 {
		var text strings.Builder
		for at, n := 0, random.IntN(16); n > 0; at, n = at+1, n-1 {
			if at == 0 || random.IntN(3) == 0 {
				at = random.IntN(len(words))
			}
			text.WriteString(words[at%len(words)] + gaps[random.IntN(len(gaps))])
		}
		for _, c := range Read(Page{Text: text.String()}, nil).Contacts {
			if c.Value == "" || !utf8.ValidString(c.Value) || strings.Contains(c.Value, "\n") {
				t.Fatalf("%q states %q", text.String(), c.Value)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(bakery, "Mon-Fri 9-5, 1 High Street, LS1 4AB, tel. +44 (0)20 7946 0000")
	for _, test := range statedInText {
		f.Add("", test.text)
	}
	f.Fuzz(func(t *testing.T, block, text string) {
		for _, c := range Read(Page{StructuredData: jsonLD(block), Text: text}, nil).Contacts {
			if c.Value == "" || c.Source == SourceText && utf8.RuneCountInString(c.Value) > prose.MaxValue {
				t.Errorf("%+v", c)
			}
		}
	})
}

func TestDetailsAreReadFromPreformattedText(t *testing.T) {
	const spaced = "1 High Street, Leeds LS1 4AB\nTel. 020 7946 0000\nMonday 9:00 - 17:00\nTuesday 10:00 - 16:00"
	aligned := strings.NewReplacer(" ", " \t  ", "\n", "  \n\n    ").Replace(spaced)
	want := lines(Read(Page{Text: spaced}, nil))
	if diff := cmp.Diff(want, lines(Read(Page{Text: aligned}, nil))); diff != "" || len(want) != 3 {
		t.Errorf("from %q:\n%s", want, diff)
	}
}
