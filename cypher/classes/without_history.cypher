// Of which of these items does the store hold no edit, at any date?
UNWIND /*$items*/["Q42"] AS id
WITH id WHERE NOT EXISTS { (:Item {id: id})<-[:EDITS]-() }
RETURN collect(id) AS items
