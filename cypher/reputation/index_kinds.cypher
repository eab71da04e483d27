// Make reputation records quick to find by kind. Writes.
CREATE INDEX kbq_record_kind IF NOT EXISTS FOR (record:Record) ON (record.kind)
