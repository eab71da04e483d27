// Which neighbouring IPv4 addresses were reverted? One vandal often stands behind them.
MATCH path = (user:User {kind: 'ip'})-[:MADE]->(:Reverted)-[:EDITS]->() WHERE user.name CONTAINS '.'
WITH user, collect(path)[..2] AS examples
WITH split(user.name, '.')[..3] AS network, count(*) AS addresses, collect(examples)[..10] AS examples
WHERE addresses > 1
RETURN network, addresses, examples ORDER BY addresses DESC LIMIT /*$limit*/3
