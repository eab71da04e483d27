// Add each day's edits since a moment to the records, and the content that outlived other people's edits. Writes.
// A day is named by its last second, which is when its edits begin to count.
// The `step` "groups" adds up what was written for one `kind` of member, editor or page.
WITH /*$since*/4102444800 AS since, /*$step*/"editors" AS step
CALL (since, step) {
  WITH * WHERE step = 'editors'
  MATCH (user:User)-[:MADE]->(revision)
  WITH user, revision.time.epochSeconds / 86400 AS day, revision.property AS property,
       revision.kept_at.epochSeconds / 86400 AS kept_day, count(*) AS edits, sum(revision.kept) AS kept
  WITH 'editor:' + user.key AS editor, day, property, kept_day, edits, kept
  UNWIND [[editor, day, edits, 0, 0], [editor, kept_day, 0, kept, edits],
          ['property:' + property, day, edits, 0, 0], ['wiki:all', day, edits, 0, 0]] AS entry
  WITH entry[0] AS key, entry[1] * 86400 + 86399 AS day, entry WHERE key IS NOT NULL AND day >= since
  WITH key, day, sum(entry[2]) AS edits, toFloat(sum(entry[3])) AS kept, sum(entry[4]) AS judged ORDER BY day
  RETURN key, collect(day) AS days, collect(edits) AS edits, collect(kept) AS kept, collect(judged) AS judged

  UNION ALL
  WITH * WHERE step = 'pages'
  MATCH (page:Item|Page) WHERE abs(coalesce(page.page_id, 0)) % /*$parts*/1 = /*$part*/0
  CALL (page, since) {
    MATCH (page)<-[:EDITS]-(revision)
    WITH revision.time.epochSeconds / 86400 * 86400 + 86399 AS day, count(*) AS edits WHERE day >= since
    WITH * ORDER BY day
    RETURN collect(day) AS days, collect(edits) AS edits
  }
  WITH * WHERE size(days) > 0
  RETURN 'page:' + coalesce(page.id, page.page_id) AS key, days, edits,
         [day IN days | 0.0] AS kept, [day IN days | 0] AS judged

  UNION ALL
  WITH * WHERE step = 'groups'
  MATCH (member:Record {kind: /*$kind*/"editor"}) WHERE member.last >= since
  WITH member, member.groups AS groups, member.group_since AS joined, member.group_until AS left
  ORDER BY member.length
  WITH groups, joined, left, member.days AS days, member.edits AS edits
  // A page can state one class twice, so a group is taken at its first place, with all its spans.
  UNWIND [i IN range(0, size(groups) - 1) WHERE groups[i] <> 'wiki:all' AND NOT groups[i] IN groups[..i] | groups[i]] AS key
  WITH key, joined, left, days, edits, [i IN range(0, size(groups) - 1) WHERE groups[i] = key] AS spans
  UNWIND [d IN range(0, size(days) - 1)
          WHERE days[d] >= since AND edits[d] > 0 AND any(i IN spans WHERE joined[i] <= days[d] < left[i])] AS d
  WITH key, days[d] AS day, sum(edits[d]) AS edits ORDER BY day
  RETURN key, collect(day) AS days, collect(edits) AS edits, collect(0.0) AS kept, collect(0) AS judged
}
MERGE (record:Record {key: key})
ON CREATE SET record.kind = split(key, ':')[0], record.name = substring(key, size(split(key, ':')[0]) + 1),
              record.level = 1, record.length = 0, record.groups = ['wiki:all'],
              record.group_since = [-9000000000], record.group_until = [9000000000],
              record.days = [], record.edits = [], record.kept = [], record.judged = [], record.credit_totals = [],
              record.offence_times = [], record.offence_edits = [], record.damage = [], record.damage_totals = []
WITH * ORDER BY record.length
// Each day's total is the one before it, decayed, plus the day's credit. It goes in blocks, because
// a list that grew one entry at a time, thousands of times, overflows Neo4j's stack.
WITH *, [coalesce(record.days[-1], days[0])] + days AS times, toInteger(sqrt(size(days))) + 16 AS width
SET record.credit_totals = record.credit_totals + reduce(
      totals = [coalesce(record.credit_totals[-1], 0.0)], first IN range(0, size(days) - 1, width) |
      totals + reduce(
        block = [totals[-1]], i IN range(0, size(days) - 1)[first..first + width] |
        block + (block[-1] * 0.5 ^ ((days[i] - times[i]) / (/*$half_life_days*/180 * 86400.0)) + edits[i] + kept[i])
      )[1..]
    )[1..],
    record.days = record.days + days, record.edits = record.edits + edits,
    record.kept = record.kept + kept, record.judged = record.judged + judged,
    record.length = record.length + size(days), record.last = days[-1]
