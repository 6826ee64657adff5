package business

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

func valuesIn(text string) (values []string) {
	for _, c := range Read(Page{Text: text}, nil).Contacts {
		values = append(values, string(c.Kind)+": "+c.Value)
	}
	return values
}

// statedInText has texts that state one detail. Without a value, it is the whole text, with commas for line breaks.
var statedInText = []struct {
	kind        Kind
	text, value string
}{
	{Address, "350 5th Ave, Suite 200\nNew York, NY 10118-0110", ""},
	{Address, "1200 N. Main St. #4, Salt Lake City, Utah 84101, USA", ""},
	{Address, "1600 Maple Avenue NW\nWashington, DC 20001", ""},
	{Address, "88 El Camino Real\nSan Mateo, CA 94401", ""},
	{Address, "4410 Highway 20 West, Bend, OR 97701", ""},
	{Address, "P.O. Box 412\nMobile, AL 36601", ""},
	{Address, "Suite 300, 55 King St W, Toronto, ON M5K 1A1", ""},
	{Address, "4120, rue Saint-Denis\nMontréal (Québec) H2W 2M5", ""},
	{Address, "221B Baker Street\nLondon\nNW1 6XE\nUnited Kingdom", ""},
	{Address, "Unit 4, Riverside Business Park, Dock Road, Newcastle upon Tyne NE1 4AB", ""},
	{Address, "The Old Mill\nMill Lane\nBath\nSomerset\nBA1 1AA", ""},
	{Address, "2nd Floor, 14-16 St John's Road, Tunbridge Wells, Kent, TN4 9NP", ""},
	{Address, "7 The Shambles, York YO1 7LZ", ""},
	{Address, "12 Baggot Street Lower, Dublin 2, D02 X285", ""},
	{Address, "12 Terenure Road, Dublin, D6W X285", ""},
	{Address, "Main Street, Dingle, Co. Kerry, V92 A3C4, Ireland", ""},
	{Address, "Shop 3/12 Smith St, Fitzroy VIC 3065", ""},
	{Address, "Level 2, 45 George Street\nSydney NSW 2000\nAustralia", ""},
	{Address, "Hauptstraße 5\n10115 Berlin", ""},
	{Address, "Berliner Str. 12a, D-60311 Frankfurt am Main", ""},
	{Address, "Karl-Marx-Allee 12–14, 83646 Bad Tölz, Deutschland", ""},
	{Address, "Am Alten Markt 3\n24103 Kiel", ""},
	{Address, "An der Alster 5, 20099 Hamburg", ""},
	{Address, "Straße des 17. Juni 135, 10623 Berlin", ""},
	{Address, "Mariahilfer Straße 12/3, 1060 Wien", ""},
	{Address, "Bahnhofstrasse 10, CH-9000 St. Gallen", ""},
	{Address, "Rue du Rhône 12, 1204 Genève", ""},
	{Address, "12 bis, avenue de la République\n75011 Paris Cedex 11", ""},
	{Address, "3 place de l'Église, 13100 Aix-en-Provence", ""},
	{Address, "8 rue du 8 Mai 1945, 69100 Villeurbanne", ""},
	{Address, "Calle Mayor, 3, 2º B, 28013 Madrid", ""},
	{Address, "C/ Gran Vía nº 28, 15704 Santiago de Compostela, España", ""},
	{Address, "Plaza Mayor, s/n, 37002 Salamanca", ""},
	{Address, "Via Roma 10 - 00184 Roma (RM)", ""},
	{Address, "Corso Vittorio Emanuele II, 15\n20122 Milano MI", ""},
	{Address, "Via dell'Indipendenza 8/A, 40121 Bologna", ""},
	{Address, "Van Baerlestraat 12-H\n1071 AW Amsterdam", ""},
	{Address, "Spui 70, 2511 BT Den Haag", ""},
	{Address, "Rua Augusta, 1500 - Consolação, São Paulo - SP, CEP: 01304-001", ""},
	{Address, "Av. Paulista, 900, sala 12\n01310-100 São Paulo - SP", ""},
	{Address, "Rua de Santa Catarina, n.º 112, 4000-442 Porto", ""},
	{Address, "Storgatan 12\n114 55 Stockholm", ""},
	{Address, "Karl Johans gate 12, 0154 Oslo", ""},
	{Address, "Nørregade 12, 2. th, 1165 København K", ""},
	{Address, "Mannerheimintie 12 A 3, 00100 Helsinki", ""},
	{Address, "Laugavegur 12, 101 Reykjavík", ""},
	{Address, "ul. Długa 12/3, 00-950 Warszawa", ""},
	{Address, "al. Jana Pawła II 22 lok. 4\n31-147 Kraków", ""},
	{Address, "No. 12, 3rd Cross, MG Road, Indiranagar, Bengaluru, Karnataka 560038", ""},
	{Address, "Shop No. 4, Ground Floor, Lotus Complex, Linking Road, Bandra West, Mumbai - 400 050, India", ""},
	{Address, "B-14, Sector 18, Noida, Uttar Pradesh 201301", ""},
	{Address, "〒100-0005 東京都千代田区丸の内1-2-3 桜ビル5F", ""},
	{Address, "〒６０４－８００５\n京都府京都市中京区恵比須町４２７", "〒604-8005 京都府京都市中京区恵比須町427"},
	{Address, "北海道札幌市中央区北1条西2丁目3番4号", ""},
	{Address, "1-2-3 Marunouchi, Chiyoda-ku, Tokyo 100-0005, Japan", ""},
	{Address, "One Market Plaza, San Francisco, CA 94105", ""},
	{Address, "55 E 200 S, Provo, UT 84606", ""},
	{Address, "Hillside Farm, Askrigg, Leyburn DL8 3HT", ""},
	{Address, "In der Au 4, 72488 Sigmaringen", ""},
	{Address, "4 impasse des lilas, 44120 Vertou", ""},
	{Address, "15 Grande Rue, 25000 Besançon", ""},
	{Address, "C/Mayor 3, 28013 Madrid", ""},
	{Address, "Markt 1, 5211 JV 's-Hertogenbosch", ""},
	{Address, "14, Park Street, Kolkata 700016, West Bengal, India", ""},
	{Address, "Kings Cross Road, London WC1X 9DE", ""},
	{Address, "West Road, Orchard Business Park, Ipswich IP3 9FJ", ""},
	{Address, "M.G. Road, Shanti Puram, Kanpur, UP – 208001", ""},
	{Address, "ZA des Landes, 44120 Vertou", ""},
	{Address, "Via Verdi 9, 66023 Francavilla al Mare (CH)", ""},
	{Address, "Bun GmbH\nLindenhof 4\n21335 Lüneburg", "Lindenhof 4, 21335 Lüneburg"},
	{Address, "Bun & Co\n14 Quay Street\nGalway\nIreland", "14 Quay Street, Galway, Ireland"},
	{Address, "Visit us at 12 High Street, Leeds for a chat", "12 High Street, Leeds"},
	{Address, "Address: 14 Quay Street, Galway, Co. Galway", "14 Quay Street, Galway, Co. Galway"},
	{Address, "Bun & Co | 12 Oak Ave, Portland, OR | Since 1990", "12 Oak Ave, Portland, OR"},
	{Address, "© 2026 Bun Ltd, 12 High Street, Leeds LS1 4AB. All rights reserved.", "12 High Street, Leeds LS1 4AB"},

	{Phone, "(212) 555-0100", ""},
	{Phone, "1-800-555-0100", ""},
	{Phone, "212.555.0100", ""},
	{Phone, "+44 (0)20 7946 0000", ""},
	{Phone, "(+34) 912 345 678", ""},
	{Phone, "Tel. 030 / 123456-0", "030 / 123456-0"},
	{Phone, "Tél. : 01.23.45.67.89", "01.23.45.67.89"},
	{Phone, "Teléfono: 912 345 678", "912 345 678"},
	{Phone, "電話：０３－１２３４－５６７８", "03-1234-5678"},
	{Phone, "Phone\n5550100", "5550100"},
	{Phone, "T: 01632 960000 | F: 01632 960001", "01632 960000"},
	{Phone, "Tel/Fax: 01632 960000", "01632 960000"},
	{Phone, "(212) 555-0101 (fax)\n(212) 555-0100 ext. 12", "(212) 555-0100"},
	{Phone, "Call us on 01632 960000 24 hours a day", "01632 960000"},
	{Phone, "Call to order: 212-555-0100", "212-555-0100"},
	{Phone, "☎ 22 12 34 56", "22 12 34 56"},
	{Phone, "Telefone: (11) 91234-5678", "(11) 91234-5678"},
	{Phone, "Tel.: +49 (0) 30 / 12 34 56 - 78", "+49 (0) 30 / 12 34 56 - 78"},
	{Phone, "Tel: 0120-123-456（9:00〜18:00）", "0120-123-456"},
	{Phone, "5F\n03-5555-0123", "03-5555-0123"},
	{Phone, "Tfn 08-123 456 78", "08-123 456 78"},

	{Hours, "Mon-Fri 9-5", ""},
	{Hours, "Monday to Friday, 9am to 5:30pm", ""},
	{Hours, "Mon–Fri 9 a.m. – 5 p.m.\nSat 10 a.m. – noon\nSun closed", "Mon–Fri 9 a.m. – 5 p.m.; Sat 10 a.m. – noon; Sun closed"},
	{
		Hours, "Monday\nClosed\nTuesday\n9:00 - 12:00\n13:00 - 17:00\nWednesday\n9:00 - 17:00",
		"Monday Closed; Tuesday 9:00 - 12:00, 13:00 - 17:00; Wednesday 9:00 - 17:00",
	},
	{Hours, "Hours\nThu 9am-8pm (late night)\nFri 9am-5pm", "Thu 9am-8pm; Fri 9am-5pm"},
	{Hours, "Opening hours\nDay\nOpens\nCloses\nMonday\n09:00\n17:00\nTuesday\n09:00\n13:00", "Monday 09:00–17:00; Tuesday 09:00–13:00"},
	{Hours, "Hours\nMon-Tue 9a-5p\nWed\nDeliveries only\nThu 9a-5p", "Mon-Tue 9a-5p; Thu 9a-5p"},
	{Hours, "MondayClosedTuesday9am-5pmWednesday9am-1pm", "Monday Closed; Tuesday 9am-5pm; Wednesday 9am-1pm"},
	{Hours, "9am - 5pm daily", ""},
	{Hours, "Tue–Sun noon–10pm", ""},
	{Hours, "Tue-Sat 11am-late. Closed Sundays and bank holidays", ""},
	{Hours, "We are open between 9am and 5pm, Monday to Friday", "9am and 5pm, Monday to Friday"},
	{Hours, "Open 24/7", "24/7"},
	{Hours, "Open by appointment only", "by appointment only"},
	{Hours, "Mo.–Do. 09:00–12:30 und 14:00–18:00 Uhr, Fr 9–13 Uhr", ""},
	{Hours, "Montag bis Freitag von 8 bis 18 Uhr", ""},
	{Hours, "Ouvert du lundi au vendredi de 9h à 18h30", "lundi au vendredi de 9h à 18h30"},
	{Hours, "Lunes a viernes de 9:00 a 14:00 y de 16:00 a 20:00", ""},
	{Hours, "Orari: 9.00 - 13.00", "9.00 - 13.00"},
	{Hours, "lunedì al venerdì dalle 9:00 alle 18:00", ""},
	{Hours, "ma t/m vr 09.00 - 17.30 uur", ""},
	{Hours, "Segunda a sexta, das 9h às 18h", ""},
	{Hours, "Mån–fre kl. 10–18\nLör 10–15", "Mån–fre kl. 10–18; Lör 10–15"},
	{Hours, "ma–to klo 9–17", ""},
	{Hours, "poniedziałku do piątku w godz. 8:00–16:00", ""},
	{Hours, "pon.–pt. 9:00–17:00, sob. 10:00–14:00", ""},
	{Hours, "営業時間 10:00～19:00", "10:00~19:00"},
	{Hours, "月曜日〜金曜日 9時〜17時30分", ""},
	{Hours, "営業時間:午前9時~午後6時", "午前9時~午後6時"},
	{Hours, "mercredi au samedi de 10h à 18h, ainsi que le dimanche de 10h à 12h", ""},
	{Hours, "Mardi 10h - 12h 15h - 18h\nJeudi 10h - 12h 15h - 18h", "Mardi 10h - 12h 15h - 18h; Jeudi 10h - 12h 15h - 18h"},
	{
		Hours, "Orari\nMercoledì - Sabato\nPranzo 12.00 - 14.00\nCena 19.00 - 22.00",
		"Mercoledì - Sabato Pranzo 12.00 - 14.00, Cena 19.00 - 22.00",
	},
	{Hours, "montags bis freitags in der Zeit von 9 bis 18 Uhr sowie samstags von 9 bis 13 Uhr", ""},
	{Hours, "Lunes a viernes 8:00 a. m. - 5:00 p. m.", ""},
	{Hours, "M-Th 11-9, F-Sa 11-10", ""},
	{Hours, "Öffnungszeiten\nDi - So ab 17 Uhr", "Di - So ab 17 Uhr"},
	{Hours, "Open daily from 8am", "daily from 8am"},
	{Hours, "Workshop opening hours\nMon-Fri 8am-5pm", "Mon-Fri 8am-5pm"},
	{Hours, "Open\nSat 10-4\nSun 11-3", "Sat 10-4; Sun 11-3"},
	{Hours, "🕒 Mon-Fri* ............ 9am-5pm\n🕒 Sat → 9am-1pm", "Mon-Fri 9am-5pm; Sat → 9am-1pm"},
	{Hours, "Mon-Fri 9am-5pm (no lunch break), Sat 9am-1pm", "Mon-Fri 9am-5pm; Sat 9am-1pm"},
	{Hours, "Mon-Fri 9am-5pm (closed 1-2pm)\nSat 9am-1pm", "Mon-Fri 9am-5pm; Sat 9am-1pm"},
	{Hours, "9am-5pm (Mon-Fri)\n9am-1pm (Sat)", "9am-5pm (Mon-Fri); 9am-1pm (Sat)"},
	{Hours, "Mon-Fri\nSat\nSun\n9:00-17:00\n9:00-13:00\nClosed", "Mon-Fri 9:00-17:00; Sat 9:00-13:00; Sun Closed"},
}

func TestTextStatesADetail(t *testing.T) {
	for _, test := range statedInText {
		want := []string{string(test.kind) + ": " + cmp.Or(test.value, strings.ReplaceAll(test.text, "\n", ", "))}
		if got := valuesIn(test.text); !slices.Equal(got, want) {
			t.Errorf("%q states %q, want %q", test.text, got, want)
		}
	}
}

func TestAValueHoldsNothingFromAroundIt(t *testing.T) {
	for _, test := range statedInText {
		for _, word := range []string{"Quokka", "quokka", "QUOKKA", "Quokka7"} {
			for _, gap := range []string{" ", ", ", "\n", " - ", ". "} {
				text := word + gap + test.text + gap + word
				got := valuesIn(text)
				if strings.Contains(strings.ToLower(strings.Join(got, " ")), "quokka") {
					t.Errorf("%q states %q", text, got)
				}
				// A whole address is found whatever stands around it, though a country or province may be lost.
				if test.kind == Address && test.value == "" && (len(got) != 1 || !strings.HasPrefix(valuesIn(test.text)[0], got[0])) {
					t.Errorf("%q states %q", text, got)
				}
			}
		}
	}
}

func TestALabelledFieldIsReadToItsEnd(t *testing.T) {
	for text, want := range map[string]string{
		"Street: 12 Elm Street\nCity: Salem\nState: OR\nZIP: 97301\nQuokka":  "12 Elm Street, Salem, OR, 97301",
		"Street: 12 Elm Street / City: Salem / ZIP: 97301 / Owner: Quokka":   "12 Elm Street, Salem, 97301",
		"Straße\nLindenhof 4\nPLZ\n21335\nOrt\nLüneburg\nQuokka":             "Lindenhof 4, 21335, Lüneburg",
		"Endereço: Rua das Flores, 35 - Centro\nCidade: Tatuí - SP":          "Rua das Flores, 35 - Centro, Tatuí - SP",
		"Our address: Jl. Melati No. 12,\nBandung 40111\nQuokka":             "Jl. Melati No. 12, Bandung 40111",
		"Dirección: Calle Los Olmos 123, Santiago, Chile | Quokka":           "Calle Los Olmos 123, Santiago, Chile",
		"📍 12 Elm Street\nQuokka":                                            "12 Elm Street",
		"Email Address\nSend\nAddress\nPier Road, Dingle\nQuokka":            "Pier Road, Dingle",
		"Adresse : Le Bourg, 24200 Sarlat. Quokka":                           "Le Bourg, 24200 Sarlat",
		"Address: 9 Temple Road, Kandy, Sri Lanka Email: quokka@example.com": "9 Temple Road, Kandy, Sri Lanka",
		"Address: 12 High Street, Leeds is where the Quokka lives":           "12 High Street, Leeds",
		"Address: 12 High Street, Leeds LS1 4AB Quokka":                      "12 High Street, Leeds LS1 4AB",
	} {
		if got := valuesIn(text); !slices.Equal(got, []string{"address: " + want}) {
			t.Errorf("%q states %q, want %q", text, got, want)
		}
	}
}

func TestLookalikesAreNotDetails(t *testing.T) {
	for _, text := range []string{
		"2026-01-02 10:30", "01.02.2026 10:30", "Call on 01-02-2026", "2019-2026", "$1,234,567.00", "1 234 567 890 €", "Phone 1 299 000 kr",
		"Order 212-345-6789", "Order number: 0123 456 789", "#0123 456 789", "Bestellnummer: 0301234567", "Invoice no. 020-7946-0000",
		"ISBN 0-306-40615-2", "978-0-306-40615-7", "VAT GB 123 4567 89", "IBAN DE89 3704 0044 0532 0130 00", "NL91 ABNA 0417 1643 00",
		"Tracking number\n0340 4341 6109", "Version 10.0.19041.1234", "192.168.100.200", "+51.507351, -0.127758", "Org.nr 556677-8899",
		"SIRET 012 345 678 00012", "Fax: (212) 555-0100", "Fax +49 30 1234567", "Telefax 030 123456 oder 030 123457", "SKU AB-212-555-0100",
		"+1 250 000 visitors", "https://example.com/212-555-0100", "Company No. 01234567",
		"+999999999-12-31", "Call it with 192.0.2.1/24", "Support for 0001-02-03", "It rounds hours from 0 to 24 hours",
		"Monday 3-5 May", "Saturday 10am-2pm", "Saturday 14 May, 10:00-16:00", "Doors open 7pm-11pm", "Happy hour Mon-Fri 4pm-7pm",
		"Summer camp\nMon-Fri 9am-3pm", "Monday 18:00-19:00 Yoga\nTuesday 18:00-19:00 Pilates", "Delivery Mon-Fri 2-3 days", "24/7 support",
		"Open day: Saturday 10am-4pm", "12-14 June 2026, Friday to Sunday 10am-6pm", "It takes 2 hours, 9:00-11:00", "Mon-Fri 9.50-12.50 €",
		"5 km down the road", "3 ways to save", "The march went from 10 Downing Street, London, to the river.",
		"We grew up on Baker Street.",
		"Er wohnte in der Hauptstraße 5, bis er umzog.", "Chapter 5\n2019 Edition", "Springfield, IL 62704", "Top 10 Road Trips",
		"The band plays Friday and Saturday, 7pm–11pm, in the bar.", "Route 66, America",
		"Venue: 9 Park Road, Leeds LS1 4AB", "Level 3\n10000 Points", "Spring 5, Hibernate", "東京都港区で3店舗",
		"Mobile 128 256 512 GB", "Mobile: 1 200 000 users", "Platz 3, 12500 Punkte", "500 GB Hard Drive, Black", "4 Wheel Drive, Automatic",
		"Shipping address\nThe Occupier\n12 Elm Street\nSalem, OR 97301\nPhone: (503) 555-0100",
		"Your billing address is 12 High Street, Leeds LS1 4AB",
		"Ship to:\nStreet: 12 Elm Street\nCity: Salem", "Address\nAddress Line 1\nCity\nState\nZIP",
		"Address\nStep 2, Payment", "Street\n5 Great Murals",
		"IP address: Node 4, Rack 12", "Address: 32 Bit Register",
		"Address\nStreet, City, State", "Address: 3 Reasons why it matters, Part 2",
		"Results\nSat 2-1\nSun 3-0\nWed 1-4", "US Open\nMonday: 6-4 6-2\nTuesday: 7-6 6-1", "Weather\nMon 12-18\nTue 11-17\nWed 9-15",
		"Our open source monitor runs 24/7.", "Open a ticket 24/7", "Estimated delivery: Tuesday - Thursday, 8am - 6pm",
		"Polls are open from 7am to 10pm on Thursday.", "Booking is open on Friday from 9am", "Open daily from 9.50 €",
		"HOWEVER CAUSED, ARISING IN\nANY WAY\nOUT OF THE USE OF THIS SOFTWARE\nW3C C14N test suite",
	} {
		if got := valuesIn(text); got != nil {
			t.Errorf("%q states %q", text, got)
		}
	}
}

func TestALongWeekIsShortenedByJoiningDays(t *testing.T) {
	const times = " 9:00 AM – 12:30 PM, 1:30 PM – 5:00 PM\n"
	text := strings.Join([]string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday Closed"}, times)
	want := []string{"hours: Monday–Friday 9:00 AM – 12:30 PM, 1:30 PM – 5:00 PM; Saturday Closed"}
	if got := valuesIn(text); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
