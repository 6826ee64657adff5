CREATE TABLE sites (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    key           TEXT NOT NULL UNIQUE,
    lease_token   TEXT NOT NULL,
    lease_expires INTEGER NOT NULL, -- Unix milliseconds
    sweeps        INTEGER NOT NULL DEFAULT 0 -- how often URLs were deleted, which outdates cached ids
) STRICT;

CREATE TABLE crawl_records (
    id          INTEGER PRIMARY KEY,
    site_id     INTEGER NOT NULL,
    number      INTEGER NOT NULL, -- storage.Crawl.ID
    state       TEXT NOT NULL,
    start_url   TEXT NOT NULL,
    started_at  TEXT,
    finished_at TEXT,
    complete    INTEGER NOT NULL,
    pages       INTEGER NOT NULL,
    record      TEXT NOT NULL, -- the whole storage.Crawl, as JSON
    UNIQUE (site_id, number)
) STRICT;

-- Every URL that a site's pages have or link to, once.
CREATE TABLE urls (
    id      INTEGER PRIMARY KEY,
    site_id INTEGER NOT NULL,
    url     TEXT NOT NULL,
    UNIQUE (site_id, url)
) STRICT;

CREATE TABLE page_records (
    crawl_id     INTEGER NOT NULL,
    url_id       INTEGER NOT NULL,
    final_url    TEXT, -- NULL when it is the URL itself
    outcome      TEXT NOT NULL,
    reason       TEXT NOT NULL,
    status       INTEGER NOT NULL,
    content_type TEXT NOT NULL,
    size         INTEGER NOT NULL,
    content_hash TEXT NOT NULL,
    title        TEXT NOT NULL,
    description  TEXT NOT NULL,
    h1           TEXT NOT NULL,
    word_count   INTEGER NOT NULL,
    language     TEXT NOT NULL,
    canonical    TEXT NOT NULL,
    indexable    INTEGER NOT NULL,
    links_hash   TEXT NOT NULL,
    text_id      INTEGER, -- NULL unless it is an ok page
    rest         TEXT NOT NULL, -- the other fields of storage.Page, as JSON
    UNIQUE (crawl_id, url_id)
) STRICT;

CREATE INDEX page_records_by_text ON page_records (crawl_id, text_id, url_id);

-- Every distinct title, H1 and text that a site's pages have. The id is a rowid of the site's FTS5 table,
-- page_search_<sites.id>, which is made with the site.
CREATE TABLE page_texts (
    id      INTEGER PRIMARY KEY,
    site_id INTEGER NOT NULL,
    hash    BLOB NOT NULL,
    UNIQUE (site_id, hash)
) STRICT;

CREATE TABLE page_embeddings (
    id      INTEGER PRIMARY KEY,
    site_id INTEGER NOT NULL,
    model   TEXT NOT NULL,
    hash    TEXT NOT NULL, -- of the text that was embedded
    vector  BLOB NOT NULL, -- little-endian 32-bit floats
    UNIQUE (site_id, model, hash)
) STRICT;

CREATE TABLE crawl_embeddings (
    crawl_id     INTEGER NOT NULL,
    embedding_id INTEGER NOT NULL,
    PRIMARY KEY (crawl_id, embedding_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE page_graph (
    crawl_id        INTEGER NOT NULL,
    url_id          INTEGER NOT NULL,
    in_sitemap      INTEGER NOT NULL,
    depth           INTEGER,
    inbound         INTEGER NOT NULL,
    outbound        INTEGER NOT NULL,
    link_score      REAL NOT NULL,
    duplicate_group INTEGER NOT NULL,
    rest            TEXT NOT NULL, -- the other fields of storage.Graph, as JSON
    PRIMARY KEY (crawl_id, url_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE queue (
    crawl_id INTEGER NOT NULL,
    url_id   INTEGER NOT NULL,
    rest     TEXT NOT NULL, -- the other fields of storage.QueuedURL, as JSON
    PRIMARY KEY (crawl_id, url_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE blobs (
    id      INTEGER PRIMARY KEY,
    site_id INTEGER NOT NULL,
    hash    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    -- For links: a JSON array of the targets' urls.id, negated for nofollow. It
    -- stands before data so that reading it does not walk data's overflow pages.
    targets TEXT,
    data    BLOB NOT NULL,
    UNIQUE (site_id, hash)
) STRICT;

CREATE TABLE crawl_blobs (
    crawl_id INTEGER NOT NULL,
    blob_id  INTEGER NOT NULL,
    PRIMARY KEY (crawl_id, blob_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE documents (
    site    TEXT NOT NULL,
    key     TEXT NOT NULL,
    crawl   INTEGER NOT NULL, -- storage.Crawl.ID, or 0
    version INTEGER NOT NULL,
    value   BLOB NOT NULL,
    UNIQUE (site, key)
) STRICT;

CREATE INDEX documents_by_key ON documents (key, site);
CREATE INDEX documents_by_crawl ON documents (site, crawl) WHERE crawl > 0;

-- The views are for people who query the database; the tables may change.

CREATE VIEW crawls AS
SELECT s.key AS site, c.number AS crawl, c.state, c.start_url, c.started_at, c.finished_at,
       c.complete, c.pages, c.record
FROM crawl_records c JOIN sites s ON s.id = c.site_id;

CREATE VIEW pages AS
SELECT s.key AS site, c.number AS crawl, u.url, coalesce(p.final_url, u.url) AS final_url,
       p.outcome, p.reason, p.status, coalesce(json_array_length(p.rest, '$.redirects'), 0) AS redirects,
       p.content_type, p.size, p.content_hash, p.title, p.description, p.h1, p.word_count,
       p.language, p.canonical, p.indexable, g.in_sitemap, g.depth, g.inbound, g.outbound, g.link_score,
       coalesce(g.rest -> '$.broken_links', '[]') AS broken_links,
       nullif(g.duplicate_group, 0) AS duplicate_group, p.rest
FROM page_records p
JOIN crawl_records c ON c.id = p.crawl_id
JOIN sites s ON s.id = c.site_id
JOIN urls u ON u.id = p.url_id
LEFT JOIN page_graph g ON g.crawl_id = p.crawl_id AND g.url_id = p.url_id;

CREATE VIEW links AS
SELECT s.key AS site, c.number AS crawl, source.url AS source, target.url AS target, link.value < 0 AS nofollow
FROM crawl_records c
JOIN sites s ON s.id = c.site_id
JOIN page_records p ON p.crawl_id = c.id
JOIN urls source ON source.id = p.url_id
CROSS JOIN blobs b ON b.site_id = s.id AND b.hash = p.links_hash
CROSS JOIN json_each(b.targets) link
CROSS JOIN urls target ON target.id = abs(link.value);
