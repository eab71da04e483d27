// Which revisions make up the corpus, and which group of one editor's consecutive edits is each in?
// It leaves out meta pages, sandboxes and bots. A list of `bots` replaces the rule by name.
// A row for each page, with a list for each column. A group goes by the id of its first revision.
WITH /*$bots*/null AS bots
MATCH (page:Item|Page)
WHERE page.title IS NOT NULL AND coalesce(page.namespace, 0) = 0
  AND NOT coalesce(page.id, page.title) IN /*$sandboxes*/["Q4115189"]
CALL (page, bots) {
  MATCH (page)<-[:EDITS]-(revision)<-[:MADE]-(editor)
  WITH revision, editor ORDER BY revision.position
  WITH collect(revision) AS revisions, collect(editor) AS editors
  WITH *, [i IN range(0, size(editors) - 1) WHERE i = 0 OR editors[i] <> editors[i - 1] OR revisions[i].after_gap]
          + size(editors) AS starts
  UNWIND range(0, size(starts) - 2) AS group
  WITH revisions[starts[group]..starts[group + 1]] AS edits, editors[starts[group]] AS editor
  WHERE NOT coalesce(editor.name IN bots, editor.kind = 'bot')
  WITH edits, edits[0].id AS group_id, editor.kind AS user_kind
  UNWIND edits AS edit
  RETURN collect(edit.id) AS revision_id, collect(group_id) AS group_id, collect(user_kind) AS user_kind,
         collect(edit.time.epochSeconds) AS time, collect(coalesce(edit.content_type, 'wikitext')) AS content_type,
         collect(coalesce(edit.property, edit.language, '')) AS subject
}
RETURN coalesce(page.id, page.title) AS page, revision_id, group_id, user_kind, time, content_type, subject
