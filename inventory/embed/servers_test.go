package embed_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

// realClient returns a new client of the server that .ci/embedders names in a variable.
func realClient(t *testing.T, variable, model string) *embed.Client {
	t.Helper()
	url := os.Getenv(variable)
	if url == "" {
		t.Skipf("%s is not set: run this test through .ci/embedders", variable)
	}
	client, err := embed.New(embed.Config{BaseURL: url, Model: model})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// alike allows for the rounding, which differs with a text's place in the server's batch.
func alike(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) < 3e-4 })
}

func TestRealServersEmbedLongPages(t *testing.T) {
	long := []string{
		counting(2000, "lavender soap %d "),
		counting(900, "soap 🧼🎉 %d "),
		counting(900, "石鹸と蝋燭、%d"),
		counting(90, "candle %d "),
		strings.Repeat("1 ", 510), // With the tokens at its ends, it just fills the context.
	}
	texts := slices.Concat(pages(30, 3), long, pages(29, 20))
	for _, variable := range []string{"SITEWALK_LLAMA", "SITEWALK_LLAMA_DEFAULTS", "SITEWALK_OLLAMA"} {
		t.Run(variable, func(t *testing.T) {
			client := realClient(t, variable, "tiny")
			together := embedTexts(t, client, texts...)
			for i := 29; i <= 30+len(long); i++ {
				name := fmt.Sprintf("%.20q", texts[i])
				if !alike(together[i], embedTexts(t, realClient(t, variable, "tiny"), texts[i])[0]) {
					t.Errorf("%s has another vector on its own", name)
				}
				if len(texts[i]) > 500 && alike(together[i], embedTexts(t, client, texts[i][:200])[0]) {
					t.Errorf("%s has the vector of its first 200 bytes", name)
				}
			}
			if _, err := client.EmbedQuery(t.Context(), long[1]); err != nil {
				t.Errorf("a long query gave %v", err)
			}
		})
	}
}

func TestRealServersNameAMissingModel(t *testing.T) {
	_, err := realClient(t, "SITEWALK_OLLAMA", "absent").EmbedDocuments(t.Context(), pages(64, 100))
	wantFailure(t, err, `the server has no model "absent"`)
}
