// What did each of these edits change? Leaves out those whose change is not known.
UNWIND /*$ids*/[] AS id
MATCH (revision:Revision {id: id})-[:EDITS]->(page)
WITH id, revision, page, COLLECT {
  MATCH (revision)-[link:ADDED|REMOVED|ADDED_TERM|REMOVED_TERM]->(version) WHERE page:Item
  RETURN version {.*, added: type(link) STARTS WITH 'ADDED', since: null, until: null}
  ORDER BY version.property, version.kind, version.language, version.value
} AS versions
WHERE size(versions) > 0 OR coalesce(revision.added_text, revision.removed_text) IS NOT NULL
RETURN id AS revision_id, coalesce(page.name, page.title) AS page, versions,
       revision.added_text AS added_text, revision.removed_text AS removed_text
