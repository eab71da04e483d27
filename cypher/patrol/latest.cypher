// Which are the latest revisions?
MATCH (revision:Revision) WHERE revision.id > 0
WITH revision.id AS id ORDER BY id DESC LIMIT /*$limit*/100
RETURN collect(id) AS ids
