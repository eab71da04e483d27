// What do the detectors know of each revision? Those in `ids`, or else those on one of `parts` of the pages.
// A row for each page. `spans` says when it had which class, category and label.
WITH /*$ids*/null AS ids, /*$characters*/1000 AS characters
CALL (ids) {
  UNWIND coalesce(ids, []) AS id
  MATCH (revision:Revision {id: id})-[:EDITS]->(page)
  RETURN page, collect(revision) AS revisions
  UNION ALL
  WITH * WHERE ids IS NULL
  MATCH (page:Item|Page) WHERE page.title IS NOT NULL AND abs(coalesce(page.page_id, 0)) % /*$parts*/100 = /*$part*/0
  RETURN page, [(page)<-[:EDITS]-(revision) | revision] AS revisions
}
CALL (revisions, characters) {
  UNWIND revisions AS edit
  MATCH (editor)-[:MADE]->(edit)
  CALL (edit) {
    MATCH (edit)-[link:ADDED|REMOVED|ADDED_TERM|REMOVED_TERM]->(version)
    WITH version, type(link) STARTS WITH 'ADDED' AS added
    RETURN collect(CASE
      WHEN version:Statement THEN ['statement', version.property, version.value, added, version.since.epochSeconds,
                                   version.type, version.reference_count]
      ELSE [version.kind, version.language, version.value, added, version.since.epochSeconds]
    END) AS versions
  }
  CALL (edit) {
    MATCH (edit)-[:REVERTS]->(undone)
    RETURN collect(undone.id) AS undoes
  }
  WITH *, properties(edit) AS its
  RETURN collect([
    its.id, its.time.epochSeconds, editor.key, editor.name, editor.kind, its.comment, its.size, its.minor, its.creates,
    its.content, its.after_gap, its.action, coalesce(its.property, its.language), its.tool, its.tags, its.claimed_revert,
    left(its.added_text, characters), left(its.removed_text, characters), size(its.added_text), size(its.removed_text),
    its.kept, its.kept_at.epochSeconds, undoes, versions
  ]) AS edits
}
RETURN page.id AS item, page.page_id AS page_id, page.title AS title, page.namespace AS namespace, edits, COLLECT {
  MATCH (page)-[:HAS]->(version {property: 'P31'}) WHERE version.since IS NOT NULL
  RETURN [version.since.epochSeconds, version.value, version.until.epochSeconds, 'group'] AS span
  UNION ALL
  MATCH (page)-[:HAS_TERM]->(version)
  WITH version WHERE version.since IS NOT NULL AND (page:Page OR (version.language = 'en' AND version.kind = 'label'))
  RETURN [version.since.epochSeconds, version.value, version.until.epochSeconds,
          CASE WHEN page:Page THEN 'group' ELSE 'label' END] AS span
} AS spans
