package business

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/schema"
	"github.com/sitewalk-go/sitewalk/storage"
)

// graph takes JSON with ' for ".
func graph(block string) *schema.Graph {
	return schema.Read([]storage.StructuredData{{JSON: []byte(strings.ReplaceAll(block, "'", `"`))}})
}

const bakery = `{'@type':'Bakery','@id':'b','name':'Bun &amp; Co','telephone':['020 7946 0000','020 7946 0001'],
	'address':{'streetAddress':'1 High St','addressLocality':'Leeds'},'openingHoursSpecification':[
	{'dayOfWeek':['https://schema.org/Monday','Tuesday'],'opens':'09:00:00','closes':'17:00'},
	{'dayOfWeek':'Sunday','opens':'00:00','closes':'00:00'},{'dayOfWeek':'Monday','opens':'10:00','closes':'11:00','validFrom':'2026-12-24'}]}`

func TestMarkupOfTheSitesOwnBusinessIsRead(t *testing.T) {
	for block, want := range map[string]Details{
		bakery: {true, []Location{{"b", "Bun & Co", "1 High St, Leeds", "020 7946 0000, 020 7946 0001", "Mo,Tu 09:00-17:00"}}, []Kind{Address, Phone, Hours}},
		`[{'@type':'Store','@id':'s','name':'S','telephone':'1'},{'@id':'s','telephone':'2'}]`: {
			true, []Location{{ID: "s", Name: "S", Phone: "1"}, {ID: "s", Name: "S", Phone: "2"}}, []Kind{Phone},
		},
		`{'@type':'WebSite','publisher':{'@type':'Dentist','name':'D'}}`:                  {Local: true},
		`{'@type':'Organization','contactPoint':{'telephone':'1'}}`:                       {Stated: []Kind{Phone}},
		`{'@type':'LocalBusiness','image':'a.png','address':'','openingHours':', , , ,'}`: {},
		`{'@type':'Review','itemReviewed':` + bakery + `}`:                                {},
		`{'@type':'ItemList','itemListElement':{'item':` + bakery + `}}`:                  {},
		`[{'@type':'Event','location':{'@id':'b'}},` + bakery + `]`:                       {},
	} {
		if diff := cmp.Diff(want, Read(graph(block), nil, "")); diff != "" {
			t.Errorf("%s:\n%s", block, diff)
		}
	}
}

func TestTelLinkStatesAPhone(t *testing.T) {
	if diff := cmp.Diff([]Kind{Phone}, Read(schema.Read(nil), []storage.Link{{URL: "tel:+15550100"}}, "").Stated); diff != "" {
		t.Error(diff)
	}
}

func TestTextStatesKinds(t *testing.T) {
	for kind, texts := range map[Kind][]string{
		Address: {
			"221B Baker Street", "350 5th Ave", "London SW1A 1AA", "Springfield, IL 62704", "Hauptstraße 5", "Berliner Str. 12",
			"12 rue Cler", "Calle Mayor, 3", "Via Roma 10", "Kerkstraat 1", "1012 AB Amsterdam", "〒100-0005", "丸の内１丁目",
		},
		Phone: {
			"(212) 555-0100", "1-800-555-0100", "+44 20 7946 0000", "020 7946 0000", "Tel. 030/123456", "01.23.45.67.89",
			"Teléfono: 912 345 678", "電話 ０３-１２３４-５６７８", "Phone\n5550100",
		},
		Hours: {
			"Mon-Fri 9-5", "Monday\n9am to 5:30pm", "Mo–Fr 09:00–18:00 Uhr", "du lundi au vendredi de 9h à 18h30", "Open 24/7",
			"Lunes a viernes de 9:00 a 14:00", "Orari: 9.00 - 13.00", "営業時間 10:00～19:00", "9am - 5pm daily", "By appointment",
		},
		"": {
			"2026-01-02 10:30", "01.02.2026 10:30", "$1,234,567.00", "1 234 567 890 €", "Order 012-345-6789", "#0123 456 789",
			"ISBN 0-306-40615-2", "Monday 3-5 May", "5 km down the road", "3 ways to save", "192.168.100.200", "2019-2026",
		},
	} {
		var want []Kind
		if kind != "" {
			want = []Kind{kind}
		}
		for _, text := range texts {
			if got := Read(schema.Read(nil), nil, text).Stated; !cmp.Equal(want, got) {
				t.Errorf("%q states %v, want %v", text, got, want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(bakery, "Mon-Fri 9-5, 1 High Street, LS1 4AB, tel. +44 (0)20 7946 0000")
	f.Fuzz(func(_ *testing.T, block, text string) { Read(graph(block), nil, text) })
}

func BenchmarkText(b *testing.B) {
	for name, line := range map[string]string{
		"prose":   "In 2019 the bakery made 12 kinds of bread, and sold most of them before the morning was over.\n",
		"numbers": "12 34.5 678, 9 | ",
	} {
		text := strings.Repeat(line, 32<<10/len(line))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Read(schema.Read(nil), nil, text)
			}
		})
	}
}
