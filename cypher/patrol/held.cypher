// Which of these revisions does the store hold, and which of them lack their content?
UNWIND /*$ids*/[] AS id
MATCH (revision:Revision {id: id})
RETURN id, coalesce(revision.content = 'stub', false) AS is_stub
