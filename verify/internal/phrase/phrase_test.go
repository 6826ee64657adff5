package phrase_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/verify/internal/phrase"
)

func TestFind(t *testing.T) {
	for _, test := range []struct{ text, phrase, want string }{
		{"We’re open – “all” day", `we're OPEN - "all"`, "We’re open – “all”"},
		{"one\ntwo\u202fthree", " one  two three ", "one\ntwo\u202fthree"},
		{"Cafe\u0301 bar", "café", "Cafe\u0301"},
		{"ΟΔΟΣ 5", "οδος", "ΟΔΟΣ"},
		{"zero\u200bwidth", "zerowidth", "zero\u200bwidth"},
		{"送料無料です", "無料", "無料"},
		{"価格１９８０円", "1980円", "１９８０円"},
		{"Wait… more", "wait...", "Wait…"},
		{"wholesale, then a sale.", "sale", "sale"},
		{"It is $19.", "$19", "$19"},
		{"Price19", "19", "19"},
		{"Acme Pro™ is here", "acme pro", "Acme Pro"},
		{"$15¹ a month", "$15", "$15"},
		{"Only $15.00.", "$15", "$15.00"},
		{"Only $15 now", "$15.00 now", "$15 now"},
		{"Nur 15,00\u00a0€ 20 %", "15€ 20%", "15,00\u00a0€ 20 %"},
		{"$\n15", "$15", "$\n15"},
		{"$15,000 or 15.00.1", "15", ""},
		{"café", "cafe", ""},
		{"$199 or $19.99 or $19,000", "$19", ""},
		{"4.19", "19", ""},
		{"anything", "", ""},
		{"", "anything", ""},
	} {
		span, found := phrase.NewText(test.text).Find(test.phrase)
		if got := test.text[span.Start:span.End]; got != test.want || found != (test.want != "") {
			t.Errorf("%q in %q: got %q and %t, want %q", test.phrase, test.text, got, found, test.want)
		}
	}
}

func TestFindStart(t *testing.T) {
	const text = "The team plan costs $25 a month"
	for sought, want := range map[string]string{
		"team plan costs $19 a month": "team plan costs", "costs $19": "costs", "the price is right": "", "other": "",
	} {
		if span, _ := phrase.NewText(text).FindStart(sought); text[span.Start:span.End] != want {
			t.Errorf("%q: got %q, want %q", sought, text[span.Start:span.End], want)
		}
	}
}

func FuzzFindStaysInTheText(f *testing.F) {
	f.Add("ﬁ\u0301 ½ \xff", "fi")
	f.Fuzz(func(t *testing.T, text, sought string) {
		if span, _ := phrase.NewText(text).Find(sought); span.Start < 0 || span.Start > span.End || span.End > len(text) {
			t.Errorf("got %v in %d bytes", span, len(text))
		}
	})
}
