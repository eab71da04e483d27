// Allow one verdict on a revision from each source. Writes.
CREATE CONSTRAINT kbq_verdicts IF NOT EXISTS FOR (verdict:Verdict) REQUIRE (verdict.revision, verdict.source) IS UNIQUE
