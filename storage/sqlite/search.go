package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
)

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
	return read(s, func(r *reader) ([]storage.TextMatch, error) { return r.searchText(ctx, site, crawl, query) })
}

func (r *reader) searchText(ctx context.Context, site string, crawl int64, query storage.TextQuery) ([]storage.TextMatch, error) {
	// In one transaction, the table cannot change or be dropped between statements.
	tx, err := r.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback() //nolint:errcheck // It has written nothing.
	q := textSearch{tx: tx}
	if q.siteID, q.crawlID, err = findCrawl(ctx, tx, site, crawl); errors.Is(err, storage.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var phrases, required []string
	for _, phrase := range query.Phrases {
		quoted := `"` + stemming.Join(phrase.Text) + `"` // A term has no quote in it.
		phrases = append(phrases, quoted)
		if phrase.Required {
			required = append(required, quoted)
		}
	}
	if len(phrases) == 1 { // Its rarity scales every score alike, and any match has it.
		return q.rank(ctx, searchPart{phrases, 1}, query.Limit)
	}
	q.all = strings.Join(required, " AND ")
	parts, err := q.weigh(ctx, phrases)
	if err != nil {
		return nil, err
	}
	if len(parts) == 1 {
		return q.rank(ctx, parts[0], query.Limit)
	}
	return q.rankBySum(ctx, parts, query.Limit)
}

// textSearch is one call of SearchText.
type textSearch struct {
	tx              *sql.Tx
	siteID, crawlID int64
	all             string
}

// searchPart is some phrases, and what their scores are multiplied by.
type searchPart struct {
	phrases []string
	factor  float64
}

// weigh corrects for FTS5 judging how rare a phrase is over every crawl: a word that was once in a banner would
// never count again. Such a phrase is a part of its own. That costs a statement, so the others stay together.
func (q *textSearch) weigh(ctx context.Context, phrases []string) ([]searchPart, error) {
	const (
		fewOthers = 1.05 // times the crawl's own contents
		tolerance = 0.5  // of a rarity, which runs from 0 to about 10
	)
	var stored int
	err := q.tx.QueryRowContext(ctx, forSite(`SELECT count(*) FROM {search}_docsize`, q.siteID)).Scan(&stored)
	if err != nil {
		return nil, err
	}
	crawled, err := q.ids(ctx, `SELECT group_concat(text_id) FROM page_records WHERE crawl_id = ?`, q.crawlID)
	if err != nil || float64(stored) <= fewOthers*float64(len(crawled)) {
		return []searchPart{{phrases, 1}}, err
	}
	parts := []searchPart{{factor: 1}}
	for _, phrase := range phrases {
		having, err := q.ids(ctx, `SELECT group_concat(rowid) FROM {search}(?)`, phrase)
		if err != nil {
			return nil, err
		}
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
	return slices.DeleteFunc(parts, func(part searchPart) bool { return part.phrases == nil }), nil
}

// ids returns the distinct numbers of a list, in order. One row with a list is read several times as fast as a row for each.
func (q *textSearch) ids(ctx context.Context, query string, arg any) ([]int64, error) {
	var list sql.NullString
	if err := q.tx.QueryRowContext(ctx, forSite(query, q.siteID), arg).Scan(&list); err != nil || !list.Valid {
		return nil, err
	}
	var ids []int64
	for number := range strings.SplitSeq(list.String, ",") {
		id, _ := strconv.ParseInt(number, 10, 64) // The column is of integers.
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// rank returns up to limit matches of a part, or all if that is negative.
func (q *textSearch) rank(ctx context.Context, part searchPart, limit int) ([]storage.TextMatch, error) {
	rows, err := q.tx.QueryContext(ctx, forSite(rankMatches, q.siteID),
		sql.Named("crawl", q.crawlID), sql.Named("any", strings.Join(part.phrases, " OR ")),
		sql.Named("all", q.all), sql.Named("limit", limit),
		sql.Named("title", stemming.TitleWeight), sql.Named("h1", stemming.H1Weight), sql.Named("factor", part.factor))
	return collect(rows, err, func(match *storage.TextMatch) error { return rows.Scan(&match.URL, &match.Score) })
}

func (q *textSearch) rankBySum(ctx context.Context, parts []searchPart, limit int) ([]storage.TextMatch, error) {
	var sums []storage.TextMatch
	places := map[string]int{}
	for _, part := range parts {
		matches, err := q.rank(ctx, part, -1)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			if place, found := places[match.URL]; found {
				sums[place].Score += match.Score
			} else {
				places[match.URL] = len(sums)
				sums = append(sums, match)
			}
		}
	}
	return fulltext.Best(sums, limit), nil
}

// findCrawl returns the row ids of a site and one of its crawls.
func findCrawl(ctx context.Context, tx *sql.Tx, site string, crawl int64) (siteID, crawlID int64, err error) {
	err = tx.QueryRowContext(ctx, `
		SELECT s.id, c.id FROM sites s JOIN crawl_records c ON c.site_id = s.id WHERE s.key = ? AND c.number = ?`,
		site, crawl).Scan(&siteID, &crawlID)
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("crawl %d of %s: %w", crawl, site, storage.ErrNotFound)
	}
	return siteID, crawlID, err
}
