package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Each site has an FTS5 table of its own, named page_search_ and its id. In a shared one, how rare a word
// is on one site would move the ranks of another, and show in its scores.
//
// A row belongs to a content, which is a row of page_texts, and every page of every crawl with that content
// links to it. The table holds the index alone: FTS5 cannot read the compressed text, and a plain copy
// would be larger than the index. What it is given has been through package stemming, so its own tokenizer
// has only to split at spaces.
const (
	createSearch = `
		CREATE VIRTUAL TABLE {search} USING fts5(
			title, h1, body, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#'");
		INSERT INTO {search} ({search}, rank) VALUES ('automerge', 16);`

	unusedTexts = `
		SELECT json_group_array(DISTINCT value), count(DISTINCT value) FROM json_each(?)
		WHERE value IS NOT NULL AND NOT EXISTS (SELECT 1 FROM page_records WHERE text_id = value)`

	// A deleted row's words stay in the file until its part of the index is merged, which FTS5 does bit by bit once
	// a tenth of that part is deleted. The whole is merged at once only if it is no more than :few rows.
	deleteTexts = `
		DELETE FROM {search} WHERE rowid IN (SELECT value FROM json_each(:texts));
		DELETE FROM page_texts WHERE id IN (SELECT value FROM json_each(:texts));
		INSERT INTO {search} ({search}) SELECT 'optimize'
		WHERE NOT EXISTS (SELECT 1 FROM page_texts WHERE site_id = :site LIMIT 1 OFFSET :few);`
)

// freeTexts removes those of some contents that no page has. They are a JSON array of row ids.
func (t *transaction) freeTexts(texts string) {
	const keptPerDeleted = 4
	var unused string
	var count int
	t.scan([]any{&unused, &count}, unusedTexts, texts)
	if count > 0 {
		t.exec(deleteTexts, sql.Named("site", t.siteID), sql.Named("texts", unused), sql.Named("few", keptPerDeleted*count))
	}
}

// In rankMatches :crawl is a crawl's row id, and :any and :all are FTS5 queries. The range skips the older contents
// of a site whose pages all change from crawl to crawl.
const rankMatches = `
	SELECT u.url, -bm25({search}, :title, :h1, 1) * :factor AS score
	FROM {search}
	CROSS JOIN page_records p ON p.crawl_id = :crawl AND p.text_id = {search}.rowid
	CROSS JOIN urls u ON u.id = p.url_id
	WHERE {search} MATCH :any
	AND {search}.rowid >= (SELECT min(text_id) FROM page_records WHERE crawl_id = :crawl)
	AND {search}.rowid <= (SELECT max(text_id) FROM page_records WHERE crawl_id = :crawl)
	AND (:all = '' OR +{search}.rowid IN (SELECT rowid FROM {search}(:all)))
	ORDER BY score DESC, u.url LIMIT :limit`

// SearchText implements [storage.TextIndex], ranking by BM25.
func (s *Store) SearchText(ctx context.Context, site string, crawl int64, query storage.TextQuery) ([]storage.TextMatch, error) {
	return read(s, func(r *reader) (matches []storage.TextMatch, _ error) {
		// In one transaction, the table cannot change or be dropped between statements.
		err := transact(ctx, r.db, func(t *transaction) {
			t.findCrawl(site, crawl)
			matches = t.search(query)
		})
		if err != nil && !errors.Is(err, storage.ErrNotFound) {
			return nil, err
		}
		return matches, nil
	})
}

func (t *transaction) search(query storage.TextQuery) []storage.TextMatch {
	var phrases, required []string
	for _, phrase := range query.Phrases {
		quoted := `"` + stemming.Join(phrase.Text) + `"` // A term has no quote in it.
		phrases = append(phrases, quoted)
		if phrase.Required {
			required = append(required, quoted)
		}
	}
	if len(phrases) == 1 { // Its rarity scales every score alike, and any match has it.
		return t.rank(searchPart{phrases, 1}, nil, query.Limit)
	}
	parts := t.weigh(phrases)
	if len(parts) == 1 {
		return t.rank(parts[0], required, query.Limit)
	}
	var sums []storage.TextMatch
	places := map[string]int{}
	for _, part := range parts {
		for _, match := range t.rank(part, required, -1) {
			if place, found := places[match.URL]; found {
				sums[place].Score += match.Score
			} else {
				places[match.URL] = len(sums)
				sums = append(sums, match)
			}
		}
	}
	return fulltext.Best(sums, query.Limit)
}

// searchPart is some phrases, and what their scores are multiplied by.
type searchPart struct {
	phrases []string
	factor  float64
}

// weigh corrects for FTS5 judging how rare a phrase is over every crawl: a word that was once in a banner would
// never count again. Such a phrase is a part of its own. That costs a statement, so the others stay together.
func (t *transaction) weigh(phrases []string) []searchPart {
	const (
		fewOthers = 1.05 // times the crawl's own contents
		tolerance = 0.5  // of a rarity, which runs from 0 to about 10
	)
	stored := value[int](t, `SELECT count(*) FROM {search}_docsize`)
	crawled := t.ids(`SELECT group_concat(text_id) FROM page_records WHERE crawl_id = ?`, t.crawlID)
	if float64(stored) <= fewOthers*float64(len(crawled)) {
		return []searchPart{{phrases, 1}}
	}
	parts := []searchPart{{factor: 1}}
	for _, phrase := range phrases {
		having := t.ids(`SELECT group_concat(rowid) FROM {search}(?)`, phrase)
		used := fulltext.Rarity(len(having), stored)
		having = slices.DeleteFunc(having, func(id int64) bool {
			_, found := slices.BinarySearch(crawled, id)
			return !found
		})
		if right := fulltext.Rarity(len(having), len(crawled)); math.Abs(used-right) > tolerance {
			parts = append(parts, searchPart{[]string{phrase}, right / used})
		} else {
			parts[0].phrases = append(parts[0].phrases, phrase)
		}
	}
	return slices.DeleteFunc(parts, func(part searchPart) bool { return part.phrases == nil })
}

// ids returns the distinct numbers of a list, in order. One row with a list is read several times as fast as a row for each.
func (t *transaction) ids(query string, arg any) (ids []int64) {
	if list := value[sql.NullString](t, query, arg); list.Valid {
		for number := range strings.SplitSeq(list.String, ",") {
			id, _ := strconv.ParseInt(number, 10, 64) // The column is of integers.
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// rank returns up to limit matches of a part, or all if that is negative.
func (t *transaction) rank(part searchPart, required []string, limit int) []storage.TextMatch {
	scan := func(rows *sql.Rows, match *storage.TextMatch) error { return rows.Scan(&match.URL, &match.Score) }
	return all(t, scan, rankMatches, sql.Named("crawl", t.crawlID), sql.Named("limit", limit),
		sql.Named("any", strings.Join(part.phrases, " OR ")), sql.Named("all", strings.Join(required, " AND ")),
		sql.Named("title", stemming.TitleWeight), sql.Named("h1", stemming.H1Weight), sql.Named("factor", part.factor))
}
