// What does the store hold?
RETURN COUNT { (:Revision) } AS revisions,
       COUNT { (item:Item) WHERE item.title IS NOT NULL } AS items,
       COUNT { (:Page) } AS pages,
       COUNT { (:User) } AS users,
       COUNT { (:Statement) } AS statement_versions,
       COUNT { MATCH (revert)-[:REVERTS]->() RETURN DISTINCT revert } AS reverts,
       COUNT { (:LogEvent) } AS log_events,
       COUNT { (:Reverted) } AS reverted,
       COUNT { (:Vandalism) } AS vandalism
