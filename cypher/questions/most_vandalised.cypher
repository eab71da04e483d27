// Which pages draw the most vandals, and who are they?
MATCH path = (vandal)-[:MADE]->(:Vandalism)-[:EDITS]->(page)
WITH page, vandal, collect(path)[0] AS example
WITH page, count(*) AS vandals, collect(example)[..10] AS examples
RETURN page, vandals, examples ORDER BY vandals DESC LIMIT /*$limit*/5
