// Let the review queue read revisions in the order of their scores. Writes.
CREATE INDEX kbq_revision_score IF NOT EXISTS FOR (revision:Revision) ON (revision.score)
