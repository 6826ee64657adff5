package business

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

const (
	prefectures = `東京都|北海道|(?:京都|大阪)府|(?:青森|岩手|宮城|秋田|山形|福島|茨城|栃木|群馬|埼玉|千葉|神奈川|新潟|富山|石川|福井|山梨|長野|岐阜|静岡|愛知|三重|` +
		`滋賀|兵庫|奈良|和歌山|鳥取|島根|岡山|広島|山口|徳島|香川|愛媛|高知|福岡|佐賀|長崎|熊本|大分|宮崎|鹿児島|沖縄)県`
	placeName = `[\p{Han}\p{Hiragana}\p{Katakana}ー]`
	// An address starts with its postcode or its prefecture, since nothing separates it from the words before.
	japanesePlace = `(?:(?:〒 ?)?\d{3}[` + prose.Dashes + `]\d{4}\s?(?:(?:` + prefectures + `) ?)?|(?:` + prefectures + `) ?)` +
		placeName + `{1,8}[市区町村郡] ?` + placeName + `{0,16} ?$`
	japaneseLot = `^(?:\d+条[東西南北]?)?\d+(?:(?:丁目|番地?|[` + prose.Dashes + `の]) ?\d+){0,3}(?:丁目|番地?|号)?`
	// A building is taken only with the floor or room that ends it.
	japaneseBuilding = `(?:\s?[\p{Han}\p{Katakana}ーA-Za-z・]{0,20} ?B?\d{1,4}(?:F\b|階|号室))?`
)

var (
	japaneseStart = regexp.MustCompile(japanesePlace)
	japaneseEnd   = regexp.MustCompile(japaneseLot + japaneseBuilding)
)

// japaneseAddressAt reads the address in Japanese script whose first number after the town is this one.
func japaneseAddressAt(p prose.Text, number prose.Token, minStart int) match {
	const maxDistance = 120 // bytes
	if p.ByteAt(number.Start-1) < utf8.RuneSelf && p.ByteAt(number.Start-2) < utf8.RuneSelf || len(number.Text) > 4 {
		return match{}
	}
	// The expressions are slow, so they see only the run of Japanese before the number, and room for a postcode.
	window := string(p[max(number.Start-maxDistance, minStart):number.Start])
	rest := strings.TrimRightFunc(window, func(r rune) bool { return r == ' ' || r == 'ー' || prose.IsIdeograph(r) })
	names := window[len(rest):]
	from := max(len(rest)-len("〒 100−0005\n"), 0)
	hasPostcode := len(prose.Text(rest).Before(len(rest)).Text) == 4
	if !strings.ContainsAny(names, "市区町村郡") || !hasPostcode && (len(names) < len("東京都港区") || !strings.ContainsAny(names, "都道府県")) {
		return match{}
	}
	lot := japaneseEnd.FindString(string(p[number.Start:min(len(p), number.Start+maxDistance)]))
	if next := p.After(number.End()); lot == number.Text && next.Gap == "" && next.Text != "" { // It is a quantity.
		return match{}
	}
	place := japaneseStart.FindString(window[from:])
	if place == "" {
		return match{}
	}
	start, end := number.Start-len(place), number.Start+len(lot)
	return match{Contact{Kind: Address, Value: prose.OneLine(string(p[start:end])), Source: SourceText}, start, end, []string{"JP"}}
}
