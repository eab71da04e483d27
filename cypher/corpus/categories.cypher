// What kind of thing is each page about? For an item, the first of `roots` above its classes, else those
// classes themselves. For an article, its categories.
WITH /*$pages*/["Q42"] AS pages, /*$roots*/["Q5"] AS roots
CALL (pages, roots) {
  UNWIND pages AS id
  MATCH (:Item {id: id})-[:INSTANCE_OF]->(class)
  WITH class, collect(id) AS members
  WITH *, COLLECT { MATCH (class)-[:SUBCLASS_OF*0..]->(above) RETURN DISTINCT above.id } AS tree
  WITH *, [i IN range(0, size(roots) - 1) WHERE roots[i] IN tree][0] AS root
  UNWIND members AS page
  WITH page, min(root) AS root, collect(class.name) AS classes
  UNWIND CASE WHEN root IS NULL THEN classes ELSE [roots[root]] END AS category
  RETURN page, category

  UNION ALL
  MATCH (page:Page {namespace: 0}) WHERE page.title IN pages
  MATCH (page)-[:HAS_TERM]->(term) WHERE term.until IS NULL
  RETURN page.title AS page, term.value AS category
}
RETURN page, category
