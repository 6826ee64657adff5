package business

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// The roles of the words of an address.
const (
	streetLast  prose.Role = 1 << iota // ends a street's name, with the house number before it
	streetAlone                        // is a street's whole name
	streetFrench
	streetSpanish
	streetItalian
	streetPortuguese
	streetPolish
	streetGerman // as in "Am Markt" or "Platz der Einheit"
	streetPrefix // is known to belong to the name that follows it
	placeEnding  // often ends the name of a place, after which a street may be named
	commonNoun   // is a street's type, and as often something else
	direction
	unit
	numberSign
	building
	particle
	townPrefix
	townSuffix
	postcodeLabel
	county

	// streetFirst starts a street's name.
	streetFirst = streetFrench | streetSpanish | streetItalian | streetPortuguese | streetPolish | streetGerman
)

var addressWords = prose.NewVocabulary(map[prose.Role]string{
	streetLast: `street st road rd avenue ave lane ln drive dr boulevard blvd way place pl square sq court ct highway hwy parkway pkwy
		terrace tce crescent cres close row parade pde plaza circle cir trail quay wharf gardens grove mews walk hill green gate yard
		esplanade promenade circuit pike turnpike loop alley freeway expressway marg salai`,
	streetAlone: `broadway strand piccadilly kingsway queensway broadgate deansgate briggate cheapside`,
	streetFrench: `rue avenue av boulevard bd bld boul chemin impasse quai allée allées place route rte cours passage square faubourg
		esplanade promenade montée ruelle rond-point grand-rue lieu-dit hameau za zi zac`,
	streetSpanish: `calle c/ c avenida avda av paseo plaza pza carrer camino carretera ctra ronda rambla travesía passeig plaça avinguda
		vía glorieta rúa polígono`,
	streetItalian: `via viale v.le piazza p.za p.zza piazzale piazzetta corso c.so vicolo largo strada lungomare lungarno borgo
		contrada località`,
	streetPortuguese: `rua r avenida av praça travessa alameda estrada rodovia largo calçada beco`,
	streetPolish:     `ul ulica al aleja aleje pl plac os osiedle rynek`,
	streetGerman:     `am im an auf zum zur in unter hinter beim straße platz allee`,
	streetPrefix: `the old new upper lower great little north south east west high st saint alte alter neue neuer große großer grosse
		kleine kleiner obere oberer untere unterer lange hohe am an der sankt van nieuwe oude korte grote eerste tweede prins stora
		lilla gamla norra södra östra västra store lille gamle gammel nedre øvre nørre søndre vester øster kong dronning karl birger
		gran one oudezijds nieuwezijds`,
	placeEnding: `cross end town inn heath common court gate green`,
	commonNoun:  `drive way place square court close row parade circle trail walk hill green gate yard circuit loop alley`,
	direction:   `n s e w ne nw se sw north south east west upper lower ouest est nord sud`,
	unit: `suite ste unit units apt apartment flat floor fl level lvl shop room building bldg block plot lot door office box po p.o
		gpo ground first second third sector sco og eg stock etage haus top stiege postfach étage bâtiment bât bp cs bis ter bureau
		local piso planta bajo izq izda dcha nave km s/n piano scala int andar sala loja conj conjunto bloco esq dto r/c lok lokal m
		sal th tv mf tr vån etasje postboks postbus krs pl`,
	numberSign: `no nr n nº núm num`,
	building: `house mill farm barn barns cottage hall lodge estate park centre center building buildings tower towers complex mall arcade
		works studios chambers market nagar`,
	particle: `of the and on upon de du des la le les l d del della delle dei degli di da do das dos el los las y e i en sur sous der
		den dem al am an im ob bei van aan op nad św near opp opposite behind`,
	townPrefix: `bad st saint sainte sankt san sant santa santo são den le la les las los el a l vila nova nowy nowa stary zielona
		jelenia rio belo new port fort mount north south east west upper lower great little wiener kongens`,
	townSuffix:    `cedex emilia calabria alegre canaria keynes wells spa city beach springs falls heights bay k v n c s ø sv nv`,
	postcodeLabel: `cep pin pincode code zip postcode eircode cp c.p cap plz`,
	county:        `co county`,
})

// regionsByEnding has the endings of streets whose name is one word, and the countries that have them.
var regionsByEnding = func() gazetteer {
	g := gazetteer{}
	g.add("DE AT CH", `straße strasse str weg platz gasse allee damm ring ufer markt chaussee graben steig pfad wall promenade
		gürtel kai quai zeile`)
	g.add("NL BE", "straat laan plein gracht kade singel dijk steeg dreef weg markt wal")
	g.add("SE FI", "gatan vägen väg gata torget torg gränd plan backen stigen allén")
	g.add("NO", "gata gaten gate veien vegen vei veg plass torget torg brygge allé")
	g.add("DK", "gade vej torv plads stræde allé boulevard vænget brygge")
	g.add("FI", "katu tie kuja polku tori ranta väylä esplanadi aukio")
	g.add("IS", "vegur stræti gata braut stígur")
	return g
}()

// The roles of the words before an address.
const (
	addressNoun prose.Role = 1 << iota
	addressVerb
	thirdPartyLabel // the address is someone else's
	customerLabel   // the address is a customer's
	connector       // may stand between a label and its address
)

//nolint:misspell // The words are of many languages.
var addressLabels = prose.NewVocabulary(map[prose.Role]string{
	addressNoun: `address location registered_office head_office headquarters adresse anschrift postanschrift standort siège_social
		dirección domicilio indirizzo sede adres bezoekadres endereço morada adress besöksadress besøksadresse osoite`,
	addressVerb: `find_us visit_us see_us located based we_are we're we’re finden_sie_uns besuchen_sie_uns retrouvez-nous situé située
		estamos visítanos encuéntranos siamo ci_trovi vind_ons`,
	thirdPartyLabel: `venue held_at takes_place_at example e.g veranstaltungsort`,
	customerLabel: `ship_to shipping_to shipped_to deliver_to delivering_to bill_to billed_to shipping_address delivery_address
		billing_address lieferadresse rechnungsadresse adresse_de_livraison adresse_de_facturation dirección_de_envío
		indirizzo_di_spedizione bezorgadres afleveradres endereço_de_entrega お届け先`,
	connector: `at is in on our der au en la a op na em`,
})

// stateRegions has the divisions, and in India and Japan the cities, that come before a postcode. An entry in capitals
// matches only in capitals.
var stateRegions = newGazetteer(map[string]string{
	"US": `AL AK AZ AR CA CO CT DE DC D.C FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY N.Y NC ND OH OK OR
		PA PR RI SC SD TN TX UT VT VA WA WV WI WY alabama alaska arizona arkansas california colorado connecticut delaware florida
		georgia hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan minnesota
		mississippi missouri montana nebraska nevada hampshire jersey mexico york carolina dakota ohio oklahoma oregon pennsylvania
		island tennessee texas utah vermont virginia washington wisconsin wyoming`,
	"CA": `ON QC BC AB MB SK NS NB NL PE ontario quebec québec columbia alberta manitoba saskatchewan scotia`,
	"AU": `NSW VIC QLD SA WA TAS NT ACT vic qld tas victoria queensland tasmania wales australia territory`,
	"IN": `pradesh assam bihar chhattisgarh goa gujarat haryana jharkhand karnataka kerala maharashtra odisha punjab rajasthan nadu
		tamilnadu telangana uttarakhand bengal kashmir delhi chandigarh puducherry mumbai bengaluru bangalore chennai kolkata
		hyderabad pune ahmedabad jaipur lucknow kochi gurugram gurgaon noida indore surat nagpur coimbatore thane`,
	"JP": `tokyo osaka kyoto hokkaido kanagawa aichi fukuoka hyogo okinawa saitama chiba hiroshima yokohama nagoya sapporo kobe`,
	"BR": `AC AL AP AM BA CE DF ES GO MA MT MS MG PA PB PR PE PI RJ RN RS RO RR SC SP SE TO`,
})

var countryRegions = newGazetteer(map[string]string{
	"US": `USA U.S.A US united_states united_states_of_america`, "CA": `canada`, "IE": `ireland éire`, "AU": `australia`,
	"NZ": `new_zealand`, "DE": `germany deutschland`, "AT": `austria österreich`,
	"GB": `UK U.K united_kingdom great_britain england scotland wales northern_ireland`, "BE": `belgium belgië belgique`,
	"CH": `switzerland schweiz suisse svizzera`, "FR": `france`, "ES": `spain españa`, "IT": `italy italia`,
	"NL": `netherlands the_netherlands nederland`, "BR": `brazil brasil`, "PT": `portugal`, "SE": `sweden sverige`, "NO": `norway norge`,
	"DK": `denmark danmark`, "FI": `finland suomi`, "IS": `iceland ísland`, "PL": `poland polska`, "IN": `india`, "JP": `japan 日本`,
})

// gazetteer has the regions that a name can stand for.
type gazetteer map[string][]string

func newGazetteer(lists map[string]string) gazetteer {
	g := gazetteer{}
	for region, names := range lists {
		g.add(region, names)
	}
	return g
}

// add takes lists in the form of a vocabulary's.
func (g gazetteer) add(regions, names string) {
	for name := range strings.FieldsSeq(names) {
		name = strings.ReplaceAll(name, "_", " ")
		g[name] = append(g[name], strings.Fields(regions)...)
	}
}

func (g gazetteer) of(name string) []string {
	if regions := g[name]; regions != nil {
		return regions
	}
	return g[strings.ToLower(name)]
}

func isStateOf(region, name string) bool { return slices.Contains(stateRegions.of(name), region) }
