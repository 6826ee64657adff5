package postgres

import (
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
)

// What a tsvector holds. Beyond these PostgreSQL drops positions, and with them phrases, or refuses it.
const (
	maxPosition  = 16_383
	maxPositions = 255     // of one term
	maxTermBytes = 512_000 // of all its terms; positions take up to 100 kB more of its 1 MB
)

// siteTerm is in every part of a site's texts, so that the index finds that site's alone. No other term has a space.
func siteTerm(site int64) string { return fmt.Sprint("site ", site) }

// fieldBounds are the numbers of the first terms of a content's H1 and text, and how many terms it has.
type fieldBounds [len(fulltext.FieldWeights)]int

// textPart is a run of a content's terms that fits in a tsvector.
type textPart struct {
	start     int // the number of the term at position 1
	positions map[string][]pgtype.TSVectorPosition
	bytes     int
}

// splitTerms numbers the terms of a title, an H1 and a text. They are package stemming's and not PostgreSQL's own, so
// that a query means the same on any store.
func splitTerms(title, h1, text string) (parts []*textPart, bounds fieldBounds) {
	var part *textPart
	n := 0
	for field, content := range [...]string{title, h1, text} {
		for token := range stemming.Tokens(content) {
			if part == nil || n-part.start == maxPosition || len(part.positions[token.Term]) == maxPositions || part.bytes > maxTermBytes {
				part = &textPart{start: n, positions: map[string][]pgtype.TSVectorPosition{}}
				parts = append(parts, part)
			}
			positions := part.positions[token.Term]
			if positions == nil {
				part.bytes += len(token.Term)
			}
			n++
			part.positions[token.Term] = append(positions, pgtype.TSVectorPosition{Position: uint16(n - part.start)})
		}
		bounds[field] = n
	}
	return parts, bounds
}

func (p *textPart) tsvector(site int64) pgtype.TSVector {
	words := append(slices.Collect(maps.Keys(p.positions)), siteTerm(site))
	slices.Sort(words)
	lexemes := make([]pgtype.TSVectorLexeme, len(words))
	for i, word := range words {
		lexemes[i] = pgtype.TSVectorLexeme{Word: word, Positions: p.positions[word]}
	}
	return pgtype.TSVector{Lexemes: lexemes, Valid: true}
}
