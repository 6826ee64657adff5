package business

import "strings"

// cue is what a word suggests about a number near it.
type cue uint8

const (
	unread cue = iota
	noCue
	streetLast     // ends a street's name
	streetFirst    // starts one
	streetCompound // is one, or its end, with the house number after it
	phoneLabel
	reference // marks a number that is not a phone's
	hoursLabel
	dayName
)

// cueOf takes a word in lower case, or one character of Japanese.
func cueOf(word string) cue {
	switch word {
	case "street", "st", "road", "rd", "avenue", "ave", "lane", "ln", "drive", "dr", "boulevard", "blvd", "way",
		"place", "pl", "square", "sq", "court", "ct", "highway", "hwy", "parkway", "pkwy", "terrace", "crescent",
		"close", "row", "parade", "plaza", "circle", "trail":
		return streetLast
	case "rue", "av", "bd", "chemin", "impasse", "quai", "allée", "calle", "avenida", "avda", "paseo", "carrer",
		"camino", "via", "viale", "piazza", "corso", "vicolo":
		return streetFirst
	case "tel", "tél", "phone", "telephone", "téléphone", "telefon", "teléfono", "telefono", "telefoon", "tlf", "tfno",
		"ph", "call", "mobile", "mobil", "móvil", "cell", "whatsapp", "appelez", "llámanos", "bel", "話":
		return phoneLabel
	case "order", "invoice", "ref", "reference", "sku", "isbn", "ean", "id", "vat", "iban", "tracking", "serial", "item",
		"part", "account", "siret", "siren", "bestellnummer", "rechnung", "commande", "pedido", "ordine", "iva", "kvk", "注":
		return reference
	case "open", "opening", "hours", "öffnungszeiten", "geöffnet", "sprechzeiten", "horaires", "ouvert", "horario",
		"horarios", "abierto", "orari", "orario", "aperto", "openingstijden", "geopend", "営", "診", "付":
		return hoursLabel
	case "daily", "weekdays", "weekends", "täglich", "dagelijks", "曜", "平",
		"montag", "dienstag", "mittwoch", "donnerstag", "freitag", "samstag", "sonntag", "di", "mi",
		"lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche", "lun", "ven", "sam",
		"lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo", "vie",
		"lunedì", "martedì", "mercoledì", "giovedì", "venerdì", "sabato", "domenica",
		"maandag", "dinsdag", "woensdag", "donderdag", "vrijdag", "zaterdag", "zondag", "ma", "vr", "za":
		return dayName
	}
	if word != "we" && weekday(word) >= 0 {
		return dayName
	}
	for _, end := range []string{"straße", "strasse", "str", "weg", "platz", "gasse", "allee", "damm", "straat", "laan", "plein", "gracht", "kade"} {
		if strings.HasSuffix(word, end) {
			return streetCompound
		}
	}
	return noCue
}

// weekday returns 0 for Monday or its abbreviation in lower case, and -1 for no day.
func weekday(word string) int {
	for day, name := range [...]string{"mondays", "tuesdays", "wednesdays", "thursdays", "fridays", "saturdays", "sundays"} {
		if len(word) >= 2 && strings.HasPrefix(name, word) {
			return day
		}
	}
	return -1
}
