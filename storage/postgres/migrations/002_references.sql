-- A process that knows only format 1 does not check the format as it writes, and would not keep the counts below.
-- Without this column it can take, renew and use no lease. Renaming it first waits for the batches under way.
ALTER TABLE {schema}.sites RENAME lease_token TO lease_holder;

-- What crawls share can be asked who else refers to it, so that a deletion need not read the rest of the site.

CREATE INDEX blobs_by_id ON {schema}.blobs (id);
CREATE INDEX page_embeddings_by_id ON {schema}.page_embeddings (id);
CREATE INDEX page_records_by_text ON {schema}.page_records (text_id) WHERE text_id IS NOT NULL;
CREATE INDEX documents_by_crawl ON {schema}.documents (crawl, site) WHERE crawl <> 0;

-- How many blobs have the URL among their targets.
ALTER TABLE {schema}.urls ADD blobs bigint NOT NULL DEFAULT 0;

UPDATE {schema}.urls SET blobs = linked.blobs
FROM (SELECT abs(link) AS id, count(*) AS blobs FROM {schema}.blobs, unnest(targets) link GROUP BY 1) linked
WHERE urls.id = linked.id;
