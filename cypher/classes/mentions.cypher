// When was each of these items mentioned, up to `until`, and who created it? Times are epoch seconds.
// Returns columns, in which a member is its place in `items`. `kinds` adds 1 for a creation or a change to
// an item-valued statement, on the item or naming it, and 2 for a mention by the paper's protocol.
// The edits in `discounted` are not of kind 1, and nor are a bot's without `bots`, unless they create.
// Without `elsewhere`, only the edits on the item itself count.
WITH /*$items*/["Q42"] AS items
UNWIND range(0, size(items) - 1) AS member
MATCH (item:Item {id: items[member]})<-[link:EDITS|NAMES|SUMMARY_NAMES]-(edit)
WHERE /*$elsewhere*/true OR link:EDITS
WITH member, edit,
     CASE WHEN link:EDITS AND edit.position = 0 THEN edit END AS first,
     link:NAMES OR link:EDITS AND edit.mentions_item IS NOT NULL AS changes,
     link:SUMMARY_NAMES OR link:EDITS AND EXISTS { (edit)-[:SUMMARY_NAMES]->() } AS paper
WHERE changes OR paper OR first IS NOT NULL
WITH member, edit, first, changes, paper, edit.time.epochSeconds AS time
WHERE time <= /*$until*/253402300799
OPTIONAL MATCH (first)<-[:MADE]-(creator)
WITH member, time, first, creator, paper, first.creates AS creates,
     CASE WHEN NOT changes THEN 0 WHEN first IS NOT NULL THEN 1
          WHEN edit.id IN /*$discounted*/[] THEN 0 WHEN /*$bots*/true THEN 1
          WHEN EXISTS { (edit)<-[:MADE]-({kind: 'bot'}) } THEN 0 ELSE 1 END AS counts
RETURN collect(member) AS members, collect(time) AS times,
       collect(CASE WHEN paper THEN counts + 2 ELSE counts END) AS kinds,
       collect(CASE WHEN first IS NOT NULL THEN member END) AS first_members,
       collect(CASE WHEN first IS NOT NULL THEN time END) AS first_times,
       collect(CASE WHEN creates THEN creator.key WHEN first IS NOT NULL THEN '' END) AS creators,
       collect(CASE WHEN creates THEN coalesce(first.batch, '') WHEN first IS NOT NULL THEN '' END) AS batches,
       collect(CASE WHEN first IS NOT NULL THEN coalesce(creates, false) AND creator.kind = 'bot' END) AS bots
