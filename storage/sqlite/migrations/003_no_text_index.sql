-- The library keeps its search index as documents.

DROP INDEX page_records_by_text;
DROP INDEX page_records_by_text_alone;
ALTER TABLE page_records DROP COLUMN text_id;
DROP TABLE page_texts;

-- Each site had an FTS5 table, which takes its shadow tables with it.
SELECT format('DROP TABLE "%w"', name) FROM sqlite_schema
WHERE name GLOB 'page_search_[0-9]*' AND sql GLOB 'CREATE VIRTUAL TABLE *';
