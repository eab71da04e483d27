// What are these entities called, and are they loaded?
UNWIND /*$ids*/["Q5"] AS id
MATCH (item:Item {id: id})
RETURN id, item.name AS name, item.title IS NOT NULL AS loaded
