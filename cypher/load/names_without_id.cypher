// Which editors are known only by name?
MATCH (user:User) WHERE user.key STARTS WITH 'name:'
RETURN collect(user.name) AS names
