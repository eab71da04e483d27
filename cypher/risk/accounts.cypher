// What do the logs and the wiki itself say of editors: blocks, groups, and the age and size of their accounts?
RETURN COLLECT {
         MATCH (event:LogEvent {type: 'block'}) WHERE event.action <> 'unblock'
         RETURN [event.target, event.time.epochSeconds]
       } AS blocks,
       COLLECT {
         MATCH (event:LogEvent {type: 'rights'})
         RETURN [event.target, event.time.epochSeconds, coalesce(event.groups, '')]
       } AS rights,
       COLLECT {
         MATCH (user:User) WHERE user.asked_at IS NOT NULL
         RETURN [user.name, user.asked_at.epochSeconds, user.groups, user.edit_count, user.registered.epochSeconds]
       } AS profiles
