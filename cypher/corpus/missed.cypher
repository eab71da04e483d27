// What still stands that was added by someone whose other edits of that day were rolled back?
// This is the damage that patrol may have missed. `rolled_back` and `share` are of their edits from the day
// before to the day after. Edits are joined by the day, so a busy editor costs no more than their edits.
WITH /*$bots*/null AS bots
MATCH (editor)-[:MADE]->(:Vandalism)
WITH DISTINCT editor, bots WHERE NOT coalesce(editor.name IN bots, editor.kind = 'bot')
CALL (editor) {
  MATCH (editor)-[:MADE]->(edit)
  WITH edit, edit.time.epochSeconds AS time
  UNWIND [-1, 0, 1] AS shift
  WITH time / 86400 + shift AS day, collect(CASE WHEN edit:Vandalism THEN time END) AS rolled_back,
       count(*) AS edits, collect(CASE WHEN shift = 0 AND NOT edit:Reverted THEN edit END) AS standing
  WHERE size(rolled_back) > 0
  UNWIND standing AS edit
  WITH edit, edit.time.epochSeconds AS time, rolled_back, edits
  WHERE any(other IN rolled_back WHERE abs(other - time) <= 86400)
  RETURN edit, time, size(rolled_back) AS rolled_back, edits
}
// Putting back what was there before the damage is no damage.
WITH * WHERE NOT EXISTS { (edit)-[link:REVERTS]->(undone) WHERE link.self OR undone:Vandalism }
MATCH (edit)-[:ADDED|ADDED_TERM]->(version), (edit)-[:EDITS]->(page)
WHERE version.until IS NULL
RETURN coalesce(page.id, page.title) AS page, coalesce(version.kind, 'statement') AS kind,
       coalesce(version.property, version.language) AS subject, version.value AS value, editor.name AS user, time,
       rolled_back, toFloat(rolled_back) / edits AS share, edit.id AS revision_id
ORDER BY share DESC, rolled_back DESC, time DESC, page, kind, subject, value
