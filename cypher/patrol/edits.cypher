// Who made these edits, where and when, and what are their scores?
UNWIND /*$ids*/[] AS id
MATCH (editor)-[:MADE]->(edit:Revision {id: id})-[:EDITS]->(page)
RETURN id, edit.time.epochSeconds AS time, edit.comment AS comment, edit.score AS score, edit.model AS model,
       edit.content AS content, edit.parent_id AS parent_id, editor.key AS editor_key, editor.name AS editor, editor.kind AS kind,
       page.id AS item, page.page_id AS page_id, page.title AS title, coalesce(page.name, page.title) AS page
