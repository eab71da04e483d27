// Which revisions does a standing revert undo, their own editor's included?
MATCH (revert)-[:REVERTS {stands: true}]->(revision)
WITH revision, min(revert.id) AS revert_id
RETURN collect(revision.id) AS undone, collect(revert_id) AS reverts
