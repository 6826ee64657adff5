package embed_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

// counting returns a text whose every start has a vector of its own.
func counting(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func pages(n, words int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprint("page", i, " ", counting(words, "w%d ")))
	}
	return texts
}

// wholeVectors are those of a server with 64 dimensions.
func wholeVectors(texts []string) (vectors [][]float32) {
	for _, text := range texts {
		vectors = append(vectors, embedtest.Vector(text, 64))
	}
	return vectors
}

// batchSizes embeds texts, and returns the size of each request that this took.
func batchSizes(t *testing.T, server *embedtest.Server, client *embed.Client, texts []string) (sizes []int) {
	t.Helper()
	before := len(server.Requests())
	embedTexts(t, client, texts...)
	for _, request := range server.Requests()[before:] {
		sizes = append(sizes, len(request.Input))
	}
	return sizes
}

func TestABatchLimitIsLearnedOnce(t *testing.T) {
	for limit, want := range map[int]int{32: 32, 10: 8, 1: 1} {
		server, texts := &embedtest.Server{Dimensions: 64, MaxInputs: limit}, pages(64, 30)
		client := server.Client(t, embed.Config{})
		wantSame(t, "vectors", embedTexts(t, client, texts...), wholeVectors(texts))
		wantSame(t, "later batches", batchSizes(t, server, client, texts), slices.Repeat([]int{want}, 64/want))
	}
}

func TestAnyWordingOfALimitIsUnderstood(t *testing.T) {
	for status, probes := range map[int]int{400: 1, 413: 1, 422: 1, 500: 4} {
		server, texts, refusals := &embedtest.Server{Dimensions: 64}, pages(64, 30), 0
		client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			if r.ContentLength <= 2000 {
				server.ServeHTTP(w, r)
				return
			}
			refusals++
			embedtest.Failure{Status: status, Message: fmt.Sprintf("Zu groß (req_%da)", refusals)}.ServeHTTP(w, r)
		}, embed.Config{BaseURL: "https://models.test"})
		wantSame(t, "vectors", embedTexts(t, client, texts...), wholeVectors(texts))
		wantSame(t, "probes", strings.Count(strings.Join(server.Inputs(), " "), "test"), probes)
	}
}

func TestALongTextDoesNotShrinkLaterBatches(t *testing.T) {
	server := &embedtest.Server{Dimensions: 8, PhysicalBatch: 512}
	client := server.Client(t, embed.Config{})
	texts := slices.Concat(pages(40, 5), pages(1, 1000), pages(23, 5))
	embedTexts(t, client, texts...)
	// The long one is refused whole, taken at the last cut, and refused at the next.
	wantSame(t, "later batches", batchSizes(t, server, client, texts), []int{40, 1, 1, 1, 23})
}

func TestACutDoesNotDependOnOtherTexts(t *testing.T) {
	// JSON has six bytes for "<", so these texts fit the limit at very different lengths.
	texts := []string{counting(3000, "a%d "), "short", counting(900, "語%d "), counting(900, "<<<%d"), counting(300, "b%d ")}
	server := &embedtest.Server{Dimensions: 256}
	newClient := func() *embed.Client {
		return clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			if r.ContentLength > 2000 {
				embedtest.Failure{Status: 400}.ServeHTTP(w, r)
				return
			}
			server.ServeHTTP(w, r)
		}, embed.Config{BaseURL: "https://models.test", Model: "nomic-embed-text"})
	}
	client := newClient()
	together := embedTexts(t, client, texts...)
	for i, text := range slices.Backward(texts) {
		wantSame(t, "vector later", embedTexts(t, client, text)[0], together[i])
		wantSame(t, "vector alone", embedTexts(t, newClient(), text)[0], together[i])
	}
	for _, input := range server.Inputs() {
		if input != "test" && !strings.HasPrefix(input, "search_document: ") || strings.ContainsRune(input, utf8.RuneError) {
			t.Errorf("it was sent %q", input)
		}
	}
}

func TestACutKeepsMostOfWhatFits(t *testing.T) {
	text := counting(2000, "w%d ")
	for _, limit := range []int{64, 100, 512, 2048, 7999} {
		server := &embedtest.Server{Dimensions: 4096, PhysicalBatch: limit}
		got := embedTexts(t, server.Client(t, embed.Config{}), text)[0]
		inputs := server.Inputs()
		if kept := inputs[len(inputs)-2]; len(kept) < limit*3/4 || !slices.Equal(got, embedtest.Vector(kept, 4096)) {
			t.Errorf("of %d bytes it kept %d, or gave another text's vector", limit, len(kept))
		}
	}
}

func TestShorteningGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &embedtest.Server{PhysicalBatch: 8}
		_, err := server.Client(t, embed.Config{}).EmbedDocuments(t.Context(), pages(50, 40))
		wantFailure(t, err, "HTTP 500: input (64 tokens) is too large to process. increase the physical batch size")
	})
}

func TestPassingFailuresCutNoText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, fails := range map[string]func(request int) bool{
		"one":            func(n int) bool { return n == 1 },
		"an outage":      func(n int) bool { return n <= 6 },
		"two outages":    func(n int) bool { return n != 2 && n <= 8 },
		"every other":    func(n int) bool { return n%2 == 1 },
		"three of four":  func(n int) bool { return n%4 != 0 },
		"one in 4 or so": func(int) bool { return random.IntN(4) == 0 },
	} {
		synctest.Test(t, func(t *testing.T) {
			server, texts := &embedtest.Server{Dimensions: 64}, pages(2, 100)
			for n := range 2000 {
				if fails(n + 1) {
					server.FailNext(embedtest.Failure{Status: 500})
				} else {
					server.FailNext(embedtest.Failure{})
				}
			}
			client := server.Client(t, embed.Config{})
			for range 50 {
				wantSame(t, name, embedTexts(t, client, texts...), wholeVectors(texts))
			}
			if slices.ContainsFunc(server.Inputs(), func(input string) bool { return input != "test" && !slices.Contains(texts, input) }) {
				t.Errorf("%s: a text was cut", name)
			}
		})
	}
}

func TestAnOutageWordedLikeTheLimitCutsNoText(t *testing.T) {
	for length := 1; length <= 10; length++ {
		synctest.Test(t, func(t *testing.T) {
			server, texts := &embedtest.Server{Dimensions: 64, PhysicalBatch: 512}, pages(1, 100)
			client := server.Client(t, embed.Config{})
			embedTexts(t, client, pages(1, 1000)...)
			alike := embedtest.Failure{
				Status: 500, Message: "input (1 tokens) is too large to process. increase the physical batch size",
			}
			server.FailNext(slices.Repeat([]embedtest.Failure{alike}, length)...)
			wantSame(t, fmt.Sprint("vectors after failures: ", length), embedTexts(t, client, texts...), wholeVectors(texts))
		})
	}
}

func TestAFailureWhileShrinkingIsReported(t *testing.T) {
	server := &embedtest.Server{Dimensions: 8, PhysicalBatch: 512}
	client := server.Client(t, embed.Config{})
	embedTexts(t, client, pages(1, 1000)...)
	server.FailNext(embedtest.Failure{}, embedtest.Failure{})
	server.FailAll(embedtest.Failure{Status: 400, Message: "Your balance is too low."})
	_, err := client.EmbedDocuments(t.Context(), pages(1, 1000))
	wantFailure(t, err, "Your balance is too low.")
}
