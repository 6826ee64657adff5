package verify_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// unseenPage is the model's labels for a page of testdata/unseen. Each address and schedule is the fragments that
// its value must have. The set measures the reader only for as long as nobody fits the reader to it.
type unseenPage struct {
	File, URL        string
	Addresses, Hours [][]string
	Phones           []string
}

func TestBusinessDetailsOfUnseenPages(t *testing.T) {
	read := func(name string) []byte {
		data, err := os.ReadFile("testdata/unseen/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	var pages []unseenPage
	if err := json.Unmarshal(read("labels.json"), &pages); err != nil {
		t.Fatal(err)
	}
	right := 0
	for _, page := range pages {
		details, _ := business.Extracted(businessRecord(t, urls.Origin(page.URL)+"/", string(read(page.File))))
		labels := map[business.Kind][][]string{
			business.Address: page.Addresses, business.Hours: page.Hours, business.Phone: slices.Collect(slices.Chunk(page.Phones, 1)),
		}
		isRight := true
		for kind, want := range labels {
			var got []string
			for _, contact := range details.Contacts {
				if contact.Kind == kind {
					got = append(got, contact.Value+" "+contact.Number)
				}
			}
			equal(t, page.File+" states the "+string(kind), len(got) > 0, len(want) > 0)
			if len(got) > len(want) || slices.ContainsFunc(want, func(fragments []string) bool { return !anyHas(got, fragments) }) {
				t.Logf("%s: got %q, want %q", page.File, got, want)
				isRight = false
			}
		}
		if isRight {
			right++
		}
	}
	t.Logf("every value is right on %d of %d pages", right, len(pages))
	if right < 25 {
		t.Error("that is fewer than the 25 in the manual")
	}
}

func anyHas(values, fragments []string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		return !slices.ContainsFunc(fragments, func(fragment string) bool {
			return !strings.Contains(value, strings.Join(strings.Fields(fragment), " "))
		})
	})
}
