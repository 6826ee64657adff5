-- Whatever is compared or ordered is COLLATE "C", which is by bytes. JSON is text, because jsonb would reorder
-- its keys and refuse \u0000. There are no foreign keys: the lock on a site's row keeps its data consistent,
-- and a check for each row would undo the gain of COPY.

CREATE TABLE {schema}.sitewalk_format (format integer NOT NULL);
INSERT INTO {schema}.sitewalk_format VALUES (0);

CREATE TABLE {schema}.sites (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key           text COLLATE "C" NOT NULL UNIQUE,
    lease_token   text NOT NULL,
    lease_expires bigint NOT NULL, -- Unix milliseconds, by the holder's clock
    lease_lag     bigint NOT NULL  -- milliseconds by which that clock is behind the database's
) WITH (fillfactor = 70);

CREATE TABLE {schema}.crawl_records (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id     bigint NOT NULL,
    number      bigint NOT NULL, -- storage.Crawl.ID
    state       text NOT NULL,
    start_url   text NOT NULL,
    started_at  timestamptz,
    finished_at timestamptz,
    complete    boolean NOT NULL,
    pages       bigint NOT NULL,
    record      text NOT NULL, -- the whole storage.Crawl, as JSON
    UNIQUE (site_id, number)
);

CREATE TABLE {schema}.page_records (
    crawl_id     bigint NOT NULL,
    url          text COLLATE "C" NOT NULL,
    final_url    text COLLATE "C", -- NULL when it is the URL itself
    outcome      text NOT NULL,
    reason       text NOT NULL,
    status       integer NOT NULL,
    redirects    integer NOT NULL,
    content_type text NOT NULL,
    size         bigint NOT NULL,
    content_hash text NOT NULL,
    title        text NOT NULL,
    description  text NOT NULL,
    h1           text NOT NULL,
    word_count   integer NOT NULL,
    language     text NOT NULL,
    canonical    text COLLATE "C" NOT NULL,
    indexable    boolean NOT NULL,
    links_hash   text COLLATE "C" NOT NULL,
    text_id      bigint, -- NULL unless it is an ok page
    rest         text NOT NULL, -- the other fields of storage.Page, as JSON
    PRIMARY KEY (crawl_id, url)
);

CREATE TABLE {schema}.page_graph (
    crawl_id        bigint NOT NULL,
    url             text COLLATE "C" NOT NULL,
    in_sitemap      boolean NOT NULL,
    depth           integer,
    inbound         integer NOT NULL,
    outbound        integer NOT NULL,
    link_score      double precision NOT NULL,
    duplicate_group integer NOT NULL,
    rest            text NOT NULL, -- the other fields of storage.Graph, as JSON
    PRIMARY KEY (crawl_id, url)
);

CREATE TABLE {schema}.queue (
    crawl_id bigint NOT NULL,
    url      text COLLATE "C" NOT NULL,
    rest     text NOT NULL, -- the other fields of storage.QueuedURL, as JSON
    PRIMARY KEY (crawl_id, url)
);

-- Every URL that a site's pages link to, once.
CREATE TABLE {schema}.urls (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id bigint NOT NULL,
    url     text COLLATE "C" NOT NULL,
    UNIQUE (site_id, url)
);

CREATE TABLE {schema}.blobs (
    id      bigint GENERATED ALWAYS AS IDENTITY,
    site_id bigint NOT NULL,
    hash    text COLLATE "C" NOT NULL,
    kind    text NOT NULL,
    targets bigint[], -- for links: the targets' urls.id, negated for nofollow
    data    bytea NOT NULL,
    PRIMARY KEY (site_id, hash)
);

ALTER TABLE {schema}.blobs ALTER data SET STORAGE EXTERNAL; -- It is compressed already.

CREATE TABLE {schema}.crawl_blobs (
    blob_id  bigint NOT NULL,
    crawl_id bigint NOT NULL,
    html     boolean NOT NULL,
    PRIMARY KEY (blob_id, crawl_id)
);

CREATE INDEX crawl_blobs_by_crawl ON {schema}.crawl_blobs (crawl_id);

-- Every distinct title, H1 and text that a site's pages have. Their terms are numbered in one run from 0.
CREATE TABLE {schema}.page_texts (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    site_id    bigint NOT NULL,
    hash       bytea NOT NULL,
    h1_start   integer NOT NULL,
    text_start integer NOT NULL,
    length     integer NOT NULL,
    UNIQUE (site_id, hash)
);

-- The terms of a row of page_texts, in as many parts as the limits of a tsvector call for.
CREATE TABLE {schema}.text_parts (
    text_id bigint NOT NULL,
    start   integer NOT NULL, -- the number of the term at position 1
    terms   tsvector NOT NULL,
    PRIMARY KEY (text_id, start)
);

-- Every search reads the whole pending list, so it is kept short.
CREATE INDEX text_parts_by_term ON {schema}.text_parts USING gin (terms) WITH (gin_pending_list_limit = 1024);

CREATE TABLE {schema}.page_embeddings (
    id        bigint GENERATED ALWAYS AS IDENTITY,
    site_id   bigint NOT NULL,
    model     text COLLATE "C" NOT NULL,
    hash      text COLLATE "C" NOT NULL, -- of the text that was embedded
    embedding real[], -- Open changes its type to vector once the database has pgvector.
    oversized real[], -- in its place, for more dimensions than pgvector takes
    PRIMARY KEY (site_id, model, hash)
);

CREATE TABLE {schema}.crawl_embeddings (
    embedding_id bigint NOT NULL,
    crawl_id     bigint NOT NULL,
    PRIMARY KEY (embedding_id, crawl_id)
);

CREATE INDEX crawl_embeddings_by_crawl ON {schema}.crawl_embeddings (crawl_id);

CREATE TABLE {schema}.documents (
    site    text COLLATE "C" NOT NULL,
    key     text COLLATE "C" NOT NULL,
    crawl   bigint NOT NULL, -- storage.Crawl.ID, or 0
    version bigint NOT NULL,
    value   bytea NOT NULL,
    PRIMARY KEY (site, key)
);

-- The views are for people who query the database; the tables may change.

CREATE VIEW {schema}.crawls AS
SELECT s.key AS site, c.number AS crawl, c.state, c.start_url, c.started_at, c.finished_at,
       c.complete, c.pages, c.record::json AS record
FROM {schema}.crawl_records c JOIN {schema}.sites s ON s.id = c.site_id;

CREATE VIEW {schema}.pages AS
SELECT s.key AS site, c.number AS crawl, p.url, coalesce(p.final_url, p.url) AS final_url,
       p.outcome, p.reason, p.status, p.redirects, p.content_type, p.size, p.content_hash,
       p.title, p.description, p.h1, p.word_count, p.language, p.canonical, p.indexable,
       g.in_sitemap, g.depth, g.inbound, g.outbound, g.link_score,
       coalesce(g.rest::json -> 'broken_links', '[]') AS broken_links,
       nullif(g.duplicate_group, 0) AS duplicate_group, p.rest::json AS rest
FROM {schema}.sites s
JOIN {schema}.crawl_records c ON c.site_id = s.id
JOIN {schema}.page_records p ON p.crawl_id = c.id
LEFT JOIN {schema}.page_graph g ON g.crawl_id = p.crawl_id AND g.url = p.url;

CREATE VIEW {schema}.links AS
SELECT s.key AS site, c.number AS crawl, p.url AS source, target.url AS target, link < 0 AS nofollow
FROM {schema}.sites s
JOIN {schema}.crawl_records c ON c.site_id = s.id
JOIN {schema}.page_records p ON p.crawl_id = c.id
CROSS JOIN unnest((SELECT b.targets FROM {schema}.blobs b WHERE b.site_id = s.id AND b.hash = p.links_hash)) link
JOIN {schema}.urls target ON target.id = abs(link);
