package keyphrase

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/search/titles"
)

// titled returns a group of documents that have only a title.
func titled(list string) (g Group) {
	for title := range strings.SplitSeq(list, ";") {
		g.Documents = append(g.Documents, Document{Title: title})
		g.Size++
	}
	return g
}

func TestLabels(t *testing.T) {
	guided, scattered := titled("Footwear;Boots;Sandals;Clogs"), titled("About us;Contact;Jobs")
	guided.Guides = []Guide{{"Footwear", []int{0, 1, 2, 3}, 1}}
	scattered.Fallback = "About us"
	for name, test := range map[string]struct {
		group Group
		want  string
	}{
		"a phrase as it is spelled": {titled("Running Shoes for men;Running Shoes on sale;Old running shoe"), "Running Shoes"},
		"a whole name": {
			titled("Cycle to Work Scheme: forms;The Cycle to Work Scheme;Cycle to Work Scheme rules"), "Cycle to Work Scheme",
		},
		"no word such as for at its end": {titled("Tents for hire;Tents for sale;Tents for two"), "Tents"},
		"two subjects":                   {titled("Red tents;Blue tents;Big tents;Gas stoves;Wood stoves;Tiny stoves"), "tents, stoves"},
		"the title of a guide":           {guided, "Footwear"},
		"nothing in common":              {scattered, "About us"},
		"not the site's name":            {titled("Acme red tents;Acme and tents;Acme: big tents;Acme"), "tents"},
		"no numbers":                     {titled("2024 tents;2024, red tents;2024, big tents;2024"), "tents"},
		"the start of a name":            {titled("java.net;java.net.URL;java.net.Socket;java.net.Proxy"), "java.net"},
		"French":                         {titled("Pour les vins de l'Alsace;Pour les crus d'Alsace;Les routes pour l’Alsace"), "Alsace"},
		"German":                         {titled("Die Zelte für den Winter;Die Zelte für den Berg;Für die Zelte"), "Zelte"},
		"English that looks German":      {titled("The war at sea;A war of words;Life after the war"), "war"},
		"Japanese":                       {titled("キャッシュの設定;キャッシュについて;新しいキャッシュを使う"), "キャッシュ"},
		"Chinese":                        {titled("虚拟主机的配置;基于域名的虚拟主机;虚拟主机示例"), "虚拟主机"},
	} {
		t.Run(name, func(t *testing.T) {
			names, err := Names(t.Context(), []Group{test.group}, titles.Read([]string{"A | Acme", "B | Acme", "C | Acme"}))
			if err != nil || names[0].Label != test.want {
				t.Errorf("names = %q, error %v, want the label %q", names, err, test.want)
			}
		})
	}
}

func TestGroupsAreNamedByWhatSetsThemApart(t *testing.T) {
	subjects := strings.Fields("tents stoves boots maps ropes lamps knives flasks")
	var groups []Group
	for _, subject := range subjects {
		groups = append(groups, titled(strings.ReplaceAll("Review of X;Review: X;X, a review;Review", "X", subject)))
	}
	names, err := Names(t.Context(), append(groups, groups[0]), titles.Site{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, name := range names {
		got = append(got, name.Label)
		if slices.Contains(name.Terms, "Review") {
			t.Errorf("terms = %q, with a word that every group has", name.Terms)
		}
	}
	// The last has no words but those of the first, whose label it may not share.
	if diff := cmp.Diff(append(subjects, ""), got); diff != "" {
		t.Error(diff)
	}
}
