-- The library keeps its search index as documents.

ALTER TABLE {schema}.page_records DROP text_id;
DROP TABLE {schema}.text_parts, {schema}.page_texts;
