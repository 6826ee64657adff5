package business

import "testing"

func TestWordingsJoinOnlyTheSameDetail(t *testing.T) {
	for _, test := range []struct {
		kind   Kind
		a, b   string
		isSame bool
	}{
		{Address, "77 Larkspur Ave, Madison, WI, 53703, US", "77 Larkspur Avenue, Madison, Wisconsin 53703", true},
		{Address, "PO Box 118, Duluth, MN, 55801", "P.O. Box 118, Duluth, MN 55801", true},
		{Address, "Hillside Farm, Askrigg, Leyburn, DL8 3HT, GB", "Hillside Farm, Askrigg, Leyburn DL8 3HT", true},
		{Address, "Shop 2, 145 Banksia Parade, Fitzroy North, VIC, 3068, AU", "2/145 Banksia Pde, Fitzroy North VIC 3068", true},
		{Address, "Lindenstr. 4, Lüneburg, 21335, DE", "Lindenstraße 4, D-21335 Lüneburg", true},
		{Address, "Piazza Verdi 1, Bologna, BO, 40126, IT", "P.zza Verdi, 1 - 40126 Bologna (BO)", true},
		{Address, "Żurawia 15/2, Poznań, 61-623, PL", "ul. Żurawia 15/2, 61-623 Poznań", true},
		{
			Address, "Rua das Flores, 350, São Paulo, SP, 04101-300, BR",
			"R. das Flores, 350 - Vila Mariana, São Paulo - SP, CEP 04101-300", true,
		},
		{Address, "Rua Nova 8, Porto, 4400-123, PT", "Rua Nova, n.º 8, 4400-123 Porto, Portugal", true},
		{Address, "Storgatan 12, Stockholm, 11455, SE", "Storgatan 12, 114 55 Stockholm", true},
		{Address, "梅田2-4-9, 大阪市北区, 大阪府, 530-0001, JP", "〒530-0001 大阪府大阪市北区梅田2丁目4-9", true},
		{Address, "12 High Street, Leeds", "12 High Street, York", false},
		{Address, "12 High Street, Leeds LS1 4AB", "14 High Street, Leeds LS1 4AB", false},
		{Address, "Via Roma 10, 40125 Bologna", "Via Verdi 10, 40125 Bologna", false},
		{Address, "100 N Main St, Provo, UT 84606", "100 S Main St, Provo, UT 84606", false},
		{Address, "Rua das Flores, 350, São Paulo - SP, 04101-300", "Rua das Flores, 350, Curitiba - PR, 80010-000", false},
		{Phone, "+44 (0)20 7946 0000", "020 7946 0000", true},
		{Phone, "+390512345678", "051 234 5678", true},
		{Phone, "0049 30 123456-0", "030 / 123456-0", true},
		{Phone, "030 123456", "0930 123456", false},
		{Phone, "+44 20 7946 0000", "+1 207 946 0000", false},
		{Hours, "Mo,Tu,We,Th,Fr 09:00-17:00", "Mon-Fri 9-5; Sat & Sun closed", true},
		{Hours, "Mo-Su 00:00-23:59", "24/7", true},
		{Hours, "Tu-Su 11:00-23:00", "daily 11am-11pm; Monday closed", true},
		{Hours, "Mo-Fr 09:00-17:00", "Mon-Sat 9-5", false},
	} {
		if sets := Wordings(test.kind, []string{test.a, test.b}); (len(sets) == 1) != test.isSame {
			t.Errorf("%q", sets)
		}
	}
}

func TestTheOrderOfAJapaneseAddressesNumbersCounts(t *testing.T) {
	for other, want := range map[string]int{"東京都港区芝公園4丁目2番8号": 1, "東京都港区芝公園4-2-8 3F": 1, "東京都港区芝公園4-8-2": 2} {
		if got := Wordings(Address, []string{"東京都港区芝公園4-2-8", other}); len(got) != want {
			t.Errorf("got %q, want %d sets", got, want)
		}
	}
}
