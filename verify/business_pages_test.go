package verify_test

// businessPages has what each page of testdata/business states. The businesses are made up, and the pages model-labelled.
var businessPages = map[string][]string{
	"us-diner": {
		"address text: 418 W. Alder St., Suite 2, Missoula, MT 59802", "phone text: (406) 555-0142 = +14065550142",
		"hours text: Monday Closed; Tuesday - Friday 6:30 AM - 3:00 PM; Saturday & Sunday 7:00 AM - 4:00 PM",
	},
	"us-plumber": {
		"address text: 2250 SE Tamarack Blvd, Portland, Oregon 97214",
		"phone link: +1-503-555-0188 = +15035550188", "phone text: 555-010-4477",
		"hours text: Monday through Friday, 8 a.m. to 5 p.m.",
	},
	"us-dentist-jsonld": {
		"address json-ld: 77 Larkspur Ave, Madison, WI, 53703, US", "phone json-ld: (608) 555-0119 = +16085550119",
		"hours json-ld: Mo-Th 08:00-17:00; Fr 08:00-12:00",
	},
	"ca-bookshop": {
		"address text: 4120, rue des Érables, Montréal (Québec) H2K 3V9", "phone text: 514 555-0167 = +15145550167",
		"hours text: Lundi au vendredi : 10 h à 18 h 30; Samedi : 10 h à 17 h; Dimanche : fermé",
	},
	"uk-bakery": {
		"address text: Unit 3, Tanners Yard, 18 Fellmonger Lane, Hebden Bridge, West Yorkshire, HX7 8AB",
		"phone text: 0113 496 0321 = +441134960321", "phone text: 07700 900461", "hours text: Wed 8am–3pm; Thu 8am–7pm; Fri 8am–3pm",
	},
	"uk-branches": {
		"address text: 41 Weaver Street, Leeds LS4 2AU", "address text: 6 Ropewalk Road, Bristol BS3 4QT",
		"phone text: 0113 496 0555 = +441134960555", "phone text: 0117 496 0777 = +441174960777",
		"hours text: Mon–Sat 9:00–17:30", "hours text: Tue–Sun 10:00–18:00", "email link: hello@ottercycles.example",
	},
	"ie-pub": {
		"address text: Pier Road, Dingle, Co. Kerry, V92 A3C4",
		"phone text: +353 (0)66 915 0123 = +353669150123", "hours text: daily 12 noon – 11.30pm",
	},
	"au-vet": {
		"address text: Shop 2/145 Banksia Parade, Fitzroy North VIC 3068",
		"phone text: (03) 9555 0134 = +61395550134", "phone text: 1300 975 707 = +611300975707",
		"hours text: Weekdays 8am - 7pm; Saturday 9am - 1pm; Sunday & public holidays closed",
	},
	"de-impressum": {
		"address text: Alte Leipziger Straße 14a, 60385 Frankfurt am Main", "phone text: 069 / 90 00 91 23 = +496990009123",
		"hours text: Mo.–Do. 08:00–12:00 Uhr, 13:00–17:00 Uhr; Fr. 08:00–13:00 Uhr",
	},
	"at-cafe-microdata": {
		"address microdata: Lerchengasse 9, Wien, 1080",
		"phone microdata: 01 402 55 19 = +4314025519", "hours microdata: Tu-Sa 08:00-19:00",
	},
	"ch-optician": {
		"address text: Rebhaldenstrasse 27, 8002 Zürich, Schweiz",
		"phone text: 044 668 18 00 = +41446681800", "hours text: Di–Fr 9.00–18.30; Sa 9.00–16.00",
	},
	"fr-bistro": {
		"address text: 27 bis, quai des Tanneurs – 69002 Lyon", "phone text: 04 65 71 23 45 = +33465712345",
		"hours text: mardi au samedi de 12h à 14h30 et de 19h à 22h30",
	},
	"es-clinic": {
		"address text: Avda. de los Almendros, 48, 1º B, 41011 Sevilla", "phone text: 954 12 34 56 = +34954123456",
		"hours text: lunes a viernes de 9:30 a 14:00 y de 16:30 a 20:00. Sábados cerrado",
	},
	"it-trattoria-rdfa": {
		"address text: Via dei Gelsi, 12/A - 40125 Bologna (BO)", "phone rdfa: 051 234 5678 = +390512345678",
		"hours text: Mar - Dom 12:30 - 15:00 / 19:30 - 23:00; Lunedì chiuso",
	},
	"nl-bikes": {
		"address text: Nieuwe Reigerstraat 112-H, 3511 LK Utrecht", "phone text: 030 - 123 45 67 = +31301234567",
		"hours text: ma gesloten; di t/m vr 09.00 - 18.00 uur; za 09.00 - 17.00 uur",
	},
	"br-padaria": {
		"address text: Rua das Jabuticabeiras, 350 - Vila Mariana, São Paulo - SP, CEP 04101-300",
		"phone text: (11) 91234-5678 = +5511912345678",
		"hours text: segunda a sábado, das 6h às 20h",
	},
	"pt-hotel": {
		"address text: Travessa das Gaivotas, n.º 8, 4400-123 Vila Nova de Gaia, Portugal", "phone text: 223 456 789 = +351223456789",
	},
	"se-florist": {
		"address text: Lilla Hantverkargatan 7, 411 18 Göteborg", "phone text: 031-390 06 12 = +46313900612",
		"hours text: Vardagar 10–18; Lördag 10–15; Söndag stängt",
	},
	"no-dk-offices": {
		"address text: Møllerveien 4, 0182 Oslo", "address text: Store Lærkegade 19, 2. tv, 2200 København N",
		"phone text: 22 12 34 56 = +4722123456", "phone text: 33 12 34 56 = +4533123456",
	},
	"fi-sauna": {
		"address text: Kuikanrannantie 3 B, 33230 Tampere", "phone text: 040 123 4567 = +358401234567",
		"hours text: ti–pe klo 14–21, la–su klo 12–20",
	},
	"pl-garage": {
		"address text: ul. Żurawia 15/2, 61-623 Poznań", "phone text: 61 123 45 67 = +48611234567",
		"phone text: 512 345 678 = +48512345678",
		"hours text: pon. - pt.: 8:00 - 17:00; sobota: 9:00 - 13:00; niedziela: nieczynne",
	},
	"in-tailor": {
		"address text: Shop No. 7, 1st Floor, Gulmohar Complex, 80 Feet Road, Koramangala, Bengaluru - 560034, Karnataka",
		"phone text: 98450 12345 = +919845012345", "phone text: 080-4123 4567 = +918041234567",
		"hours text: Mon to Sat 10.30 am to 8.30 pm",
	},
	"jp-soba": {
		"address text: 〒150-0001 東京都渋谷区神宮前4丁目12−3 月見ビル2F", "phone text: 03-5555-0123 = +81355550123",
		"hours text: 火~金 11:30~14:30、17:30~21:00; 土・日・祝 11:30~20:00",
	},
	"jp-salon-jsonld":  {"address json-ld: 梅田2-4-9, 大阪市北区, 大阪府, 530-0001, JP", "phone json-ld: +81-6-5555-0145 = +81655550145"},
	"venue-and-footer": {"address text: PO Box 118, Duluth, MN 55801", "phone text: 218-555-0102 = +12185550102"},
	"none-order":       nil,
	"none-events":      nil,
	"none-history":     nil,
	"none-review":      nil,
}
