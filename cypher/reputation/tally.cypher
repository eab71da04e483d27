// Add each day's edits since a moment to the records, and the content that outlived other people's edits. Writes.
// A day is named by its last second, which is when its edits begin to count.
WITH datetime({epochSeconds: /*$since*/4102444800}) AS since
CALL (since) {
  CALL (since) {
    MATCH (user)-[:MADE]->(revision)
    WITH user, revision.time AS time WHERE time >= since
    WITH user, time.epochSeconds / 86400 AS day, count(*) AS edits
    RETURN 'editor:' + user.key AS own, day, edits
    UNION ALL
    MATCH (revision)-[:EDITS]->(page)
    WITH page, revision.time AS time WHERE time >= since
    WITH page, time.epochSeconds / 86400 AS day, count(*) AS edits
    RETURN 'page:' + coalesce(page.id, page.page_id) AS own, day, edits
  }
  WITH own, collect([day * 86400 + 86399, edits]) AS days
  MATCH (record:Record {key: own})
  WITH own, days, record.groups AS groups, record.group_since AS joined, record.group_until AS left
  UNWIND range(0, size(groups)) AS i
  UNWIND [day IN days WHERE i = size(groups) OR joined[i] <= day[0] < left[i]] AS day
  // A page can state one class twice.
  WITH DISTINCT own, coalesce(groups[i], own) AS key, day
  RETURN key, day[0] AS day, day[1] AS edits, 0.0 AS kept, 0 AS judged

  UNION ALL
  MATCH (revision:Revision) WHERE revision.property IS NOT NULL AND revision.time >= since
  WITH revision.property AS property, revision.time.epochSeconds / 86400 AS day, count(*) AS edits
  RETURN 'property:' + property AS key, day * 86400 + 86399 AS day, edits, 0.0 AS kept, 0 AS judged

  UNION ALL
  MATCH (revision:Revision) WHERE revision.kept_at >= since
  MATCH (user)-[:MADE]->(revision)
  WITH user, revision.kept_at.epochSeconds / 86400 AS day, sum(revision.kept) AS kept, count(*) AS judged
  RETURN 'editor:' + user.key AS key, day * 86400 + 86399 AS day, 0 AS edits, kept, judged
}
WITH key, day, sum(edits) AS edits, sum(kept) AS kept, sum(judged) AS judged ORDER BY day
WITH key, collect(day) AS days, collect(edits) AS edits, collect(kept) AS kept, collect(judged) AS judged
MERGE (record:Record {key: key})
ON CREATE SET record.kind = split(key, ':')[0], record.name = substring(key, size(split(key, ':')[0]) + 1),
              record.level = 1, record.groups = ['wiki:all'],
              record.group_since = [-9000000000], record.group_until = [9000000000],
              record.days = [], record.edits = [], record.kept = [], record.judged = [], record.credit_totals = [],
              record.offence_times = [], record.offence_edits = [], record.damage = [], record.damage_totals = []
// Each day's total is the one before it, decayed, plus the day's credit.
WITH *, [coalesce(record.days[-1], days[0])] + days AS times
SET record.credit_totals = record.credit_totals + reduce(
      totals = [coalesce(record.credit_totals[-1], 0.0)], i IN range(0, size(days) - 1) |
      totals + (totals[-1] * 0.5 ^ ((days[i] - times[i]) / (/*$half_life_days*/180 * 86400.0)) + edits[i] + kept[i])
    )[1..],
    record.days = record.days + days, record.edits = record.edits + edits,
    record.kept = record.kept + kept, record.judged = record.judged + judged
