// When was each of these items mentioned, up to `until`, and who created it? Times are epoch seconds.
// Returns columns, in which a member is its place in `items`. `kinds` adds 1 for a creation or a change to
// an item-valued statement, on the item or naming it, and 2 for a mention by the paper's protocol.
// The edits in `discounted` are not of kind 1, and nor are a bot's without `bots`, unless they create.
WITH /*$items*/["Q42"] AS items, /*$until*/253402300799 AS until
UNWIND range(0, size(items) - 1) AS member
MATCH (item:Item {id: items[member]})<-[link:EDITS|NAMES|SUMMARY_NAMES]-(edit)
WITH member, until, edit, type(link) AS type
WITH member, until, edit, type = 'EDITS' AND edit.position = 0 AS first,
     CASE type WHEN 'EDITS' THEN edit.mentions_item IS NOT NULL ELSE type = 'NAMES' END AS changes,
     CASE type WHEN 'EDITS' THEN COUNT { (edit)-[:SUMMARY_NAMES]->() } > 0 ELSE type = 'SUMMARY_NAMES' END AS paper
WHERE first OR changes OR paper
WITH member, until, edit, first, changes, paper, edit.time.epochSeconds AS time
WHERE time <= until
WITH member, edit, time, first, changes, paper,
     CASE WHEN first OR NOT /*$bots*/true THEN [(user)-[:MADE]->(edit) | user][0] END AS user
WITH member, edit, time, first, user, first AND changes AND edit.creates IS NOT NULL AS creates, paper,
     changes AND (first OR NOT edit.id IN /*$discounted*/[] AND (user IS NULL OR user.kind <> 'bot')) AS counts
RETURN collect(member) AS members, collect(time) AS times,
       collect(toInteger(counts) + 2 * toInteger(paper)) AS kinds,
       collect(CASE WHEN first THEN member END) AS first_members,
       collect(CASE WHEN first THEN time END) AS first_times,
       collect(CASE WHEN creates THEN user.key WHEN first THEN '' END) AS creators,
       collect(CASE WHEN creates THEN coalesce(edit.batch, '') WHEN first THEN '' END) AS batches,
       collect(CASE WHEN first THEN creates AND user.kind = 'bot' END) AS bots
