package agent_test

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestAnAnswerFromCutTextIsNotComplete(t *testing.T) {
	routes := testsite.Routes{"/": testsite.HTML(strings.Repeat("felt and straw ", 3000) + "zeppelin")}
	for limit, isWhole := range map[int]bool{32 << 10: false, 0: true} {
		store := memory.New()
		must(t, tryCrawl(t, store, "shop", origin, sitewalk.Options{MaxTextBytes: limit}, routes))
		tools := agent.New(store, agent.Config{})
		found, err := tools.SearchSiteContent(t.Context(), agent.SearchInput{Query: "zeppelin"})
		must(t, err)
		similar, err := tools.FindSimilarPages(t.Context(), agent.SimilarInput{URL: "/"})
		must(t, err)
		links, err := tools.SuggestInternalLinks(t.Context(), agent.SuggestInput{})
		must(t, err)
		for _, from := range []agent.Provenance{found.Provenance, similar.Provenance, links.Provenance} {
			if from.Complete != isWhole || strings.Contains(from.Shortfall, "first 32,768 bytes") == isWhole {
				t.Errorf("with the limit %d: %+v", limit, from)
			}
		}
	}
}
