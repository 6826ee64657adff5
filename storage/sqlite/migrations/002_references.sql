-- What crawls share can be asked who else refers to it, so that a deletion need not read the rest of the site.

CREATE INDEX crawl_blobs_by_blob ON crawl_blobs (blob_id);
CREATE INDEX crawl_embeddings_by_embedding ON crawl_embeddings (embedding_id);
CREATE INDEX page_records_by_url ON page_records (url_id);
CREATE INDEX page_records_by_text_alone ON page_records (text_id);
CREATE INDEX queue_by_url ON queue (url_id);

-- How many blobs have a URL among their targets. In urls, each batch would rewrite many more pages.
CREATE TABLE url_links (
    url_id INTEGER PRIMARY KEY,
    blobs  INTEGER NOT NULL
) STRICT;

INSERT INTO url_links SELECT abs(link.value), count(*) FROM blobs b, json_each(b.targets) link GROUP BY 1;

-- A process that knows only format 1 does not check the format as it writes, and would not keep those counts.
-- Without this column it can take, renew and use no lease.
ALTER TABLE sites RENAME COLUMN lease_token TO lease_holder;
