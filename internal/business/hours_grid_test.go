package business

import (
	"strings"
	"testing"
)

func TestAGridIsOpenOnlyOnItsMarkedDays(t *testing.T) {
	const english, japanese = "Hours Mon Tue Wed Thu Fri ", "診療時間 月 火 水 木 金 土 日 "
	for cells, want := range map[string]string{
		english + "9:00-12:00 ✓ ✓ - ✓ ✓":                       "Mon, Tue, Thu, Fri 9:00-12:00",
		english + "9:00-12:00 ✓ ✓ ✓ ✓ ✓ 14:00-18:00 ✓ × × × ✓": "Mon, Tue, Wed, Thu, Fri 9:00-12:00; Mon, Fri 14:00-18:00",
		english + "9:00-12:00 ✓ ✓ ✓":                           "9:00-12:00",
		english + "9:00-12:00 ✓ ✓ ▲ ✓ ✓":                       "9:00-12:00",
		japanese + "9:00-12:00 ● ● ● 休 ● ● ／":                  "月, 火, 水, 金, 土 9:00-12:00",
		japanese + "9:00-12:00 〇 〇 ― 〇 〇 〇 ―":                  "月, 火, 木, 金, 土 9:00-12:00",
	} {
		got := Read(Page{Text: strings.ReplaceAll(cells, " ", "\n")}, nil).Contacts
		if len(got) != 1 || got[0].Value != want {
			t.Errorf("%s: got %+v, want %q", cells, got, want)
		}
	}
}
