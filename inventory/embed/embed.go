// Package embed turns text into vectors with a model of your choice. Without one, package inventory
// uses latent semantic analysis, which needs no key and sends nothing anywhere.
//
// [Client] was tested only against a local stand-in that follows the servers' documentation.
package embed

import "context"

// Embedder is an embedding model. It must be safe for concurrent use. Vectors need not have unit length.
type Embedder interface {
	// Model names the vectors' space in at most 200 bytes. Stored vectors are reused under the same name,
	// so it has to change with anything that changes them, such as their length.
	Model() string
	// EmbedDocuments returns a vector for each text, in order and all of one length. No text is empty, and
	// it may cut one that is too long for the model.
	EmbedDocuments(ctx context.Context, texts []string) ([][]float32, error)
	// EmbedQuery returns the vector of a question that is to be compared with documents.
	EmbedQuery(ctx context.Context, query string) ([]float32, error)
}
