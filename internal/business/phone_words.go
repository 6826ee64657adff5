package business

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// The roles of the words before a long number.
const (
	phoneNoun prose.Role = 1 << iota
	phoneVerb
	phoneInitial // a label only in capitals, as in "T:"
	contactWord  // makes a phone number likely, but does not announce one
	faxWord
	otherNumber // names a number of another sort
	linking     // may stand between a label and its number
	preposition // also brings a number into a sentence
	alternative // stands between two numbers with one label
	money
	counted // follows a quantity
)

var phoneWords = prose.NewVocabulary(map[prose.Role]string{
	phoneNoun: `tel telephone phone phones ph mobile mob cell cellphone landline whatsapp hotline helpline freephone freecall
		toll-free toll_free telefon fon telefonnummer rufnummer festnetz mobil handy natel mobilnummer handynummer servicenummer
		telefonisch telnr tél téléphone portable teléfono teléfonos telf tlf tlfno tfno móvil telèfon telefono cellulare numero_verde
		telefoon telefoonnummer mobiel gsm telefone telefones fone telemóvel celular tfn växel puh puhelin puhelinnumero sími telefonu
		kom komórka infolinia 電話 電話番号 携帯 फ़ोन फोन मोबाइल`,
	phoneVerb: `call calling ring dial text rufen anrufen ruf appelez appeler joindre llámanos llame llama llamar llamando chiama chiamaci
		chiamare chiamateci bel bellen ligue soita zadzwoń`,
	phoneInitial: `t p m`,
	contactWord: `contact contacts reach enquiries inquiries reservations bookings appointments reception office emergency emergencies
		sales order_now order_line order_ahead support service kontakt erreichen erreichbar reservierung zentrale contactez
		réservation réservations contacto reservas contatti prenotazioni contato rejestracja rezerwacje 問い合わせ 問合せ 予約`,
	faxWord: `fax f facsimile telefax faxnummer télécopie télécopieur faks faksi ファックス ファクス`,
	otherNumber: `order invoice ref reference sku isbn issn ean upc gtin mpn id vat iban bic swift tracking serial item part model account
		acct code sort_code routing card version build ip licence license registration reg company charity ticket case policy
		confirmation booking parcel consignment patent ein ssn tax abn acn bsb gst gstin cin pan fssai npi imei pin doi lat latitude
		longitude coordinates gps total price date rechnung bestellung artikel art ust ust-idnr idnr uid mwst hrb fn konto blz
		siret siren rcs tva commande facture réf référence pedido factura referencia cif nif ordine fattura iva p.iva codice rea kvk btw
		factuur cnpj cpf cep nipc encomenda org orgnr cvr mva bankgiro plusgiro faktura y-tunnus nip regon krs pesel zamówienia
		注文番号 登録番号 追跡番号 口座番号 法人番号 型番 品番`,
	linking: `us me now today free direct main number no nr n num is was our line sie uns nous nos ci ons oss nummer numéro número numero
		fixe fijo fixo to_order`,
	preposition: `on at unter au al allo op pelo para på pod`,
	alternative: `or and oder ou o of eller tai lub`,
	money:       `eur euro euros usd gbp chf sek nok dkk kr pln zł inr rs yen dollars pounds km kg bytes ms 円`,
	counted:     `mb gb tb users visitors views downloads followers copies points punkte aufrufe einwohner`,
})

// label is what the words before a number say of it.
type label uint8

const (
	unlabelled        label = iota
	afterPreposition        // a preposition leads to it
	inContactSentence       // its sentence is about getting in touch
	afterVerb               // a verb such as "call" leads to it
	afterPhoneNoun          // a noun such as "phone" leads to it
	afterOtherNoun          // it is labelled as something else, such as a fax or an order number
)

func labelOf(p prose.Text, start int) (found label) {
	if strings.ContainsAny(p.Before(start).Gap, "☎📞📱✆☏℡") {
		return afterPhoneNoun
	}
	unknownWords, isOwnLine := 0, true
	for t, r := range phoneWords.LeadingTo(p, start, 10) {
		isFirst := t.End()+len(t.Gap) == start
		if t.CrossesLine() {
			if !isFirst || strings.Contains(t.GapOnLine(), ")") && r&faxWord != 0 {
				break
			}
			isOwnLine = false
		}
		isStorey := t.CrossesLine() && prose.IsDigit(p.ByteAt(t.Start-1)) // "5F"
		if len(t.Text) == 1 && (!t.IsCapitalised() || unknownWords > 0 || isStorey) {
			r &^= phoneInitial | faxWord
		}
		isDirect := unknownWords == 0 || unknownWords <= 2 && strings.Contains(t.Gap, "(") // Phone (shop):
		switch {
		case t.IsNumber():
			return found
		case r&faxWord != 0 && unknownWords <= 2:
			other, r := phoneWords.Before(p, t.Start)
			if r&phoneNoun != 0 && !other.CrossesLine() && strings.ContainsAny(other.Gap, "/&+・") {
				return afterPhoneNoun
			}
			return afterOtherNoun
		case r&phoneNoun != 0 && isDirect || r&phoneInitial != 0 && strings.ContainsAny(t.Gap, ":."):
			return afterPhoneNoun
		case r&(phoneVerb|phoneInitial) != 0 && isDirect:
			return afterVerb
		case r&(phoneNoun|phoneVerb|contactWord) != 0:
			return inContactSentence
		case found == unlabelled && unknownWords <= 1 && !strings.ContainsAny(t.Gap, "?!") &&
			(r&(otherNumber|money) != 0 || r == 0 && isNameOfNumber(t.Text)):
			if isOwnLine || unknownWords == 0 && r&money == 0 {
				return afterOtherNoun
			}
		case r&preposition != 0 && isFirst:
			found = afterPreposition
		case r&(linking|preposition) == 0:
			unknownWords++
		}
	}
	return found
}

// isNameOfNumber recognises compounds such as "Bestellnummer".
func isNameOfNumber(word string) bool {
	return strings.HasSuffix(word, "nummer") || strings.HasSuffix(word, "nr") || strings.HasSuffix(word, "numero")
}
