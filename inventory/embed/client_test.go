package embed_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

const apiKey = "sk-test/0123+456789abcdef"

func wantSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantFailure(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one with %q", err, want)
	}
}

func embedTexts(t *testing.T, client *embed.Client, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := client.EmbedDocuments(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

func TestBatchesKeepToTheLimitsAndVectorsToTheOrder(t *testing.T) {
	for _, test := range []struct {
		name         string
		texts, bytes int
		want         []int
	}{
		{"nothing", 0, 0, nil},
		{"by count", 2049, 10, append(slices.Repeat([]int{128}, 16), 1)},
		{"by bytes", 80, 32_000, []int{37, 37, 6}},
		{"exactly full", 101, 3000, []int{100, 1}},
	} {
		for _, base64 := range []bool{false, true} {
			t.Run(fmt.Sprint(test.name, ", base64 ", base64), func(t *testing.T) {
				server := &embedtest.Server{Key: apiKey, Dimensions: 32, Base64: base64}
				texts, want := []string{}, [][]float32{}
				for i := range test.texts {
					texts = append(texts, fmt.Sprintf("%-*d", test.bytes, i))
					want = append(want, embedtest.Vector(texts[i], 32))
				}
				if got := embedTexts(t, server.Client(t, embed.Config{}), texts...); !slices.EqualFunc(got, want, slices.Equal) {
					t.Error("the vectors are not those of the texts, in order")
				}
				var sizes []int
				for _, request := range server.Requests() {
					sizes = append(sizes, len(request.Input))
				}
				wantSame(t, "batches", sizes, test.want)
			})
		}
	}
}

func TestTextIsCutBetweenCharactersWithItsPrefixCounted(t *testing.T) {
	server := &embedtest.Server{}
	client := server.Client(t, embed.Config{DocumentPrefix: "d: ", QueryPrefix: "ask: ", MaxInputBytes: 10})
	embedTexts(t, client, "1234567", "12345678", "日本語", "a\xffb\xffc\xff")
	if _, err := client.EmbedQuery(t.Context(), "日本語"); err != nil {
		t.Fatal(err)
	}
	wantSame(t, "inputs", server.Inputs(), []string{"d: 1234567", "d: 1234567", "d: 日本", "d: a\uFFFDb", "ask: 日"})
}

func TestEmptyTextIsRefusedBeforeAnythingIsSent(t *testing.T) {
	server := &embedtest.Server{}
	client := server.Client(t, embed.Config{Model: "nomic-embed-text"})
	_, forDocuments := client.EmbedDocuments(t.Context(), []string{"soap", ""})
	_, forQuery := client.EmbedQuery(t.Context(), "")
	if !errors.Is(forDocuments, sitewalk.ErrInvalid) || !errors.Is(forQuery, sitewalk.ErrInvalid) || server.Requests() != nil {
		t.Errorf("got %v and %v after %d requests", forDocuments, forQuery, len(server.Requests()))
	}
}

func TestDimensionsAreSentOnlyIfAskedFor(t *testing.T) {
	for asked, want := range map[int]int{0: 1536, 256: 256} {
		server := &embedtest.Server{}
		wantSame(t, "length", len(embedTexts(t, server.Client(t, embed.Config{Dimensions: asked}), "soap")[0]), want)
		wantSame(t, "sent", server.Requests()[0].Dimensions, asked)
		wantSame(t, "model", server.Requests()[0].Model, "text-embedding-3-small")
		wantSame(t, "header without a key", server.Requests()[0].Authorization, "")
	}
	server := &embedtest.Server{Dimensions: 768, IgnoreDimensions: true}
	_, err := server.Client(t, embed.Config{Dimensions: 256}).EmbedQuery(t.Context(), "soap")
	wantFailure(t, err, "ignored the request for 256 dimensions and gave 768")
}

func TestAServerThatChangesItsModelIsNoticed(t *testing.T) {
	server := &embedtest.Server{Dimensions: 8}
	client := server.Client(t, embed.Config{})
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if _, err := client.EmbedQuery(t.Context(), "soap"); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	server.Dimensions = 4
	_, err := client.EmbedQuery(t.Context(), "soap")
	wantFailure(t, err, "had 8 dimensions and now have 4")
}
