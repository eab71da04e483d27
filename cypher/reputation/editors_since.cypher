// Who has edited since a moment?
MATCH (user:User) WHERE user.last_edit.epochSeconds >= /*$since*/0
RETURN collect([user.key, user.name, user.kind]) AS editors
