package business

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// onPages puts each location on a page of its own.
func onPages(locations ...Location) []Statement {
	var statements []Statement
	for i, l := range locations {
		statements = append(statements, Statement{fmt.Sprint("/", i), l})
	}
	return statements
}

func TestValuesAreComparedNormalised(t *testing.T) {
	for _, test := range []struct {
		kind     Kind
		a, b     string
		conflict bool
	}{
		{Phone, "+44 (0)20 7946 0000", "020 7946 0000", false},
		{Phone, "+1 212-555-0100 ext. 4", "(212) 555-0100", false},
		{Phone, "030/123456", "0049 30 123456", false},
		{Phone, "020 7946 0001 / 020 7946 0000", "02079460000", false},
		{Phone, "1-800-555-HELP", "1-800-555-4357", false},
		{Phone, "212-555-0100", "312-555-0100", true},
		{Address, "1 High Street, Leeds, United Kingdom", "1 HIGH ST., LS1 4AB", false},
		{Address, "Suite 4, 1200 North Main St, Springfield", "1200 N Main Street Springfield IL 62704-1234", false},
		{Address, "350 Fifth Avenue, New York, NY, 10118, US", "350 5th Ave, New York City, New York", false},
		{Address, "Müllerstraße 5, 80469 München", "Muellerstr. 5, Munich, 80469, DE", false},
		{Address, "〒100-0005 東京都千代田区丸の内1丁目2番3号", "丸の内1-2-3, 千代田区, 東京都, 100-0005", false},
		{Address, "Leeds", "1 High St, Leeds", false},
		{Address, "1 High St, Leeds", "2 High St, Leeds", true},
		{Address, "1 High St, Leeds", "1 Mill Rd, Leeds", true},
		{Address, "1 High St, Leeds", "1 High St, York", true},
		{Address, "1 High St, LS1 4AB", "1 High St, LS2 7EX", true},
		{Hours, "Mo-We 09:00-17:00", "Mo,Tu 09:00-17:00; Wednesday 9am-5pm; Su closed", false},
		{Hours, "Sa-Mo 00:00-23:59", "Mo 00:00-24:00, Sa 00:00-24:00, Su 00:00-24:00", false},
		{Hours, "Su 20:00-02:00", "Su 20:00-24:00; Mo 00:00-02:00", false},
		{Hours, "Mo-Fr 09:00-17:00", "Mo-Fr 9:00-5:00", false},
		{Hours, "Mo-Fr 09:00-17:00", "Mo 09:00-17:00 and by arrangement", false},
		{Hours, "Mo-Fr 09:00-17:00", "Mo-Fr 09:00-12:00, 13:00-17:00", true},
	} {
		location := func(value string) Location {
			return map[Kind]Location{
				Address: {ID: "x", Address: value}, Phone: {ID: "x", Phone: value}, Hours: {ID: "x", Hours: value},
			}[test.kind]
		}
		if got := Conflicts(onPages(location(test.a), location(test.b))); (got != nil) != test.conflict {
			t.Errorf("%q and %q: %v", test.a, test.b, got)
		}
	}
}

func TestOnlyTheSameLocationConflicts(t *testing.T) {
	const central, direct = "020 7946 0000", "0113 496 0000"
	at := func(address, phone string) Location { return Location{Name: "Bun", Address: address, Phone: phone} }
	leeds, york, hull := at("1 High St, Leeds", central), at("1 High St, York", central), at("9 Dock Rd, Hull", central)
	for _, test := range []struct {
		name       string
		statements []Statement
		want       []Kind
	}{
		{"same name and address", onPages(leeds, at("1 High Street", direct)), []Kind{Phone}},
		{"same name and phone", onPages(leeds, york), []Kind{Address}},
		{"branches with their own phones", onPages(leeds, at(york.Address, direct)), nil},
		{"three branches", onPages(leeds, york, hull), nil},
		{"two branches on one page", append(onPages(leeds, york), Statement{"/0", york}), nil},
		{"only a town", onPages(at("Leeds", central), at("Leeds", direct)), nil},
		{"neighbours", onPages(leeds, Location{Name: "Other", Address: leeds.Address, Phone: direct}), nil},
		{"relative ids", onPages(Location{ID: "#shop", Phone: central}, Location{ID: "#shop", Phone: direct}), nil},
	} {
		var got []Kind
		for _, c := range Conflicts(test.statements) {
			got = append(got, c.Kind)
		}
		if !cmp.Equal(test.want, got) {
			t.Errorf("%s: %v, want %v", test.name, got, test.want)
		}
	}
}

func TestMajorityComesFirstInAnyOrder(t *testing.T) {
	with := func(phone string) Location { return Location{ID: "x", Name: "Bun", Phone: phone} }
	statements := onPages(with("0113 496 0000"), with("020 7946 0000"), with("+442079460000"), with(""))
	want := []Conflict{{"Bun", "x", Phone, []Claim{{"/2", "+442079460000"}, {"/1", "020 7946 0000"}, {"/0", "0113 496 0000"}}}}
	for range 2 {
		if diff := cmp.Diff(want, Conflicts(statements)); diff != "" {
			t.Error(diff)
		}
		slices.Reverse(statements)
	}
}

func FuzzConflicts(f *testing.F) {
	f.Add("Suite 4, 1 High St, LS1 4AB", "+44 (0)20 7946 0000 / 123456", "Mo-Fr 9am-5pm; Su 20:00-02:00; Sa closed")
	f.Fuzz(func(t *testing.T, address, phone, hours string) {
		a := Location{"x", "A", address, phone, hours}
		b := Location{"x", "B", address, phone, hours}
		if got := Conflicts(onPages(a, b)); got != nil {
			t.Errorf("a location disagrees with itself: %v", got)
		}
	})
}

func BenchmarkLargeChain(b *testing.B) {
	var branches []Location
	for i := range 10_000 {
		branches = append(branches,
			Location{"x", "Bun", fmt.Sprintf("1 High St, Leeds, %d", 10_000+i), "020 7946 0000", "Mo-Fr 09:00-17:00"})
	}
	statements := onPages(branches...)
	for b.Loop() {
		Conflicts(statements)
	}
}
