package embed_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
)

func ExampleNew() {
	// This stands in for Ollama at http://localhost:11434. For OpenAI, give a Key and nothing else.
	server := httptest.NewServer(&embedtest.Server{Dimensions: 768})
	client, err := embed.New(embed.Config{BaseURL: server.URL, Model: "nomic-embed-text"})
	if err != nil {
		log.Fatal(err)
	}
	vectors, err := client.EmbedDocuments(context.Background(), []string{"Lavender soap, made by hand", "Delivery and returns"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(vectors), "vectors of", len(vectors[0]), "dimensions")
	server.Close()
	// Output: 2 vectors of 768 dimensions
}
