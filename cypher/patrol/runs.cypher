// Which consecutive edits by one editor does each of these belong to? It looks 25 edits each way.
UNWIND /*$ids*/[] AS id
MATCH (editor)-[:MADE]->(edit:Revision {id: id})
RETURN id, COLLECT {
  MATCH path = (edit)-[:FOLLOWS*0..25]-(other)
  WITH other, nodes(path) AS between
  WHERE all(each IN between WHERE EXISTS { (maker)-[:MADE]->(each) WHERE maker = editor })
  RETURN other.id ORDER BY other.position
} AS run
