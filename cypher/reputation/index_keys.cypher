// Make reputation records quick to find by key. Writes.
CREATE CONSTRAINT kbq_records IF NOT EXISTS FOR (record:Record) REQUIRE record.key IS UNIQUE
