-- No stored page or blob is rewritten: their tables get new names, columns and indexes.

-- A page is a visit, which has what differs each time, and its contents, which crawls share. The columns named rest each have
-- part of its JSON, the visit's first. Where there is a shape_id they have only a list of values, and that blob has the
-- list of the texts around them.

ALTER TABLE page_records RENAME TO page_contents;
ALTER TABLE page_contents RENAME COLUMN crawl_id TO version; -- tells a URL's contents apart
ALTER TABLE page_contents ADD shape_id INTEGER;
ALTER TABLE page_contents ADD digest INTEGER; -- of all that the row says; NULL if an earlier format wrote it
DROP INDEX page_records_by_url;
CREATE INDEX page_contents_by_url ON page_contents (url_id, digest);

CREATE TABLE page_visits (
    crawl_id INTEGER NOT NULL,
    url_id   INTEGER NOT NULL,
    version  INTEGER NOT NULL,
    shape_id INTEGER,
    rest     TEXT NOT NULL,
    UNIQUE (crawl_id, url_id)
) STRICT;

INSERT INTO page_visits SELECT version, url_id, version, NULL, '' FROM page_contents ORDER BY version, url_id;
CREATE INDEX page_visits_by_contents ON page_visits (version, url_id);

CREATE TRIGGER free_page_contents AFTER DELETE ON page_visits
WHEN NOT EXISTS (SELECT 1 FROM page_visits WHERE version = old.version AND url_id = old.url_id)
BEGIN
    DELETE FROM page_contents WHERE version = old.version AND url_id = old.url_id;
END;

-- Hashes are random, so in one index each new blob would rewrite a page of its own. A site's recent keys are kept
-- together, and join the settled ones many at a time.
CREATE TABLE blob_keys (
    -- sites.id, "r" for recent or "s" for settled, and six characters of the hash. One column is compared faster than three.
    key     TEXT NOT NULL,
    blob_id INTEGER NOT NULL,
    PRIMARY KEY (key, blob_id)
) STRICT, WITHOUT ROWID;

INSERT INTO blob_keys SELECT site_id || 's' || substr(hash, 1, 6), id FROM blobs ORDER BY site_id, hash;
ALTER TABLE sites ADD recent_blobs INTEGER NOT NULL DEFAULT 0;

-- The blobs whose targets url_links does not count yet.
CREATE TABLE uncounted_blobs (
    site_id INTEGER NOT NULL,
    blob_id INTEGER NOT NULL,
    PRIMARY KEY (site_id, blob_id)
) STRICT, WITHOUT ROWID;

-- A UNIQUE constraint cannot be dropped but by copying its table. An index can, and is the same on disk.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = 'CREATE TABLE blobs (
    id      INTEGER PRIMARY KEY,
    site_id INTEGER NOT NULL,
    hash    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    targets TEXT, -- for links: a JSON array of urls.id, negated for nofollow
    data    BLOB NOT NULL
) STRICT' WHERE name = 'blobs';
UPDATE sqlite_schema SET name = 'blobs_by_hash', sql = 'CREATE UNIQUE INDEX blobs_by_hash ON blobs (site_id, hash)'
WHERE name = 'sqlite_autoindex_blobs_1';
PRAGMA writable_schema = RESET;
DROP INDEX blobs_by_hash;

-- No table can be renamed while a view lacks its source, and users' own views may rest on these two.
DROP VIEW pages;
DROP VIEW links;

-- Naming a URL's site lets a query for one URL, or a join of the views, use the index of URLs.

CREATE VIEW pages AS
SELECT site, crawl, url, final_url, outcome, reason, status, coalesce(json_array_length(rest, '$.redirects'), 0) AS redirects,
       content_type, size, content_hash, title, description, h1, word_count, language, canonical, indexable,
       in_sitemap, depth, inbound, outbound, link_score, broken_links, duplicate_group, rest
FROM (
    SELECT s.key AS site, c.number AS crawl, u.url, coalesce(p.final_url, u.url) AS final_url,
           p.outcome, p.reason, p.status, p.content_type, p.size, p.content_hash, p.title, p.description, p.h1, p.word_count,
           p.language, p.canonical, p.indexable, g.in_sitemap, g.depth, g.inbound, g.outbound, g.link_score,
           coalesce(g.rest -> '$.broken_links', '[]') AS broken_links, nullif(g.duplicate_group, 0) AS duplicate_group,
           coalesce((SELECT group_concat(piece.value || coalesce(v.rest -> piece.key, ''), '')
                     FROM blobs shape, json_each(CAST(shape.data AS TEXT)) piece WHERE shape.id = v.shape_id), v.rest) ||
           coalesce((SELECT group_concat(piece.value || coalesce(p.rest -> piece.key, ''), '')
                     FROM blobs shape, json_each(CAST(shape.data AS TEXT)) piece WHERE shape.id = p.shape_id), p.rest) AS rest
    FROM page_visits v
    JOIN crawl_records c ON c.id = v.crawl_id
    JOIN sites s ON s.id = c.site_id
    JOIN urls u ON u.id = v.url_id AND u.site_id = s.id
    JOIN page_contents p ON p.version = v.version AND p.url_id = v.url_id
    LEFT JOIN page_graph g ON g.crawl_id = v.crawl_id AND g.url_id = v.url_id);

CREATE VIEW links AS
SELECT s.key AS site, c.number AS crawl, source.url AS source, target.url AS target, link.value < 0 AS nofollow
FROM crawl_records c
JOIN sites s ON s.id = c.site_id
JOIN page_visits v ON v.crawl_id = c.id
JOIN urls source ON source.id = v.url_id AND source.site_id = s.id
CROSS JOIN page_contents p ON p.version = v.version AND p.url_id = v.url_id
CROSS JOIN json_each('["r", "s"]') age
CROSS JOIN blob_keys k ON k.key = s.id || age.value || substr(p.links_hash, 1, 6)
CROSS JOIN blobs b ON b.id = k.blob_id AND b.hash = p.links_hash
CROSS JOIN json_each(b.targets) link
CROSS JOIN urls target ON target.id = abs(link.value);
