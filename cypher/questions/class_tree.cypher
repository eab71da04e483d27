// How do the classes with the most members hang together?
MATCH (class:Item)<-[:INSTANCE_OF]-()
WITH class, count(*) AS members ORDER BY members DESC LIMIT /*$limit*/20
RETURN class, members,
       COLLECT { MATCH path = (class)-[:SUBCLASS_OF*1..3]->() RETURN path LIMIT 10 } AS above,
       COLLECT { MATCH path = (class)<-[:INSTANCE_OF]-() RETURN path LIMIT 3 } AS examples
