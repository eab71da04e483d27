// Enter weighed reverts in the records of the undone edit's editor, or else its page and property. Writes.
// Their groups get them too.
UNWIND /*$reverts*/[] AS id
MATCH (revert:Revision {id: id})-[link:REVERTS]->(undone)
CALL (revert, link, undone) {
  WITH * WHERE link.offence
  RETURN undone AS edit, link.weight AS weight, revert.time.epochSeconds AS blamed

  UNION ALL
  // The first to undo a revert clears the edits that it blamed, as far as their own revert counts.
  // A vandal cannot shed a rollback that way: only its maker or another rollback clears one.
  MATCH (undone)-[earlier:REVERTS {offence: true}]->(edit)
  WHERE (earlier.kind <> 'rollback' OR link.kind = 'rollback' OR link.self)
    AND NOT (revert)-[:REVERTS]->(edit)
    AND NOT EXISTS { (sooner)-[:REVERTS]->(undone) WHERE sooner.position < revert.position }
  RETURN edit, -link.weight * earlier.weight AS weight, undone.time.epochSeconds AS blamed
}
MATCH (user)-[:MADE]->(edit)-[:EDITS]->(page)
WITH edit, blamed, user, page, revert.time.epochSeconds AS time,
     weight * 0.5 ^ ((revert.time.epochSeconds - edit.time.epochSeconds) / (/*$half_life_days*/180 * 86400.0)) AS damage
CALL (edit, blamed, user, page) {
  WITH CASE WHEN /*$editors*/true THEN 'editor:' + user.key ELSE 'page:' + coalesce(page.id, page.page_id) END AS own
  MATCH (record:Record {key: own})
  WITH own, record.groups AS groups, record.group_since AS joined, record.group_until AS left
  UNWIND [own] + [i IN range(0, size(groups) - 1) WHERE joined[i] <= blamed < left[i] | groups[i]] AS key
  RETURN key
  UNION
  WITH * WHERE NOT /*$editors*/true
  RETURN 'property:' + edit.property AS key
}
WITH key, time, edit.id AS edit, damage ORDER BY time, edit, damage DESC
WITH key, collect(time) AS times, collect(edit) AS edits, collect(damage) AS damage
MATCH (record:Record {key: key})
WITH * ORDER BY record.length
// In blocks, as in reputation/tally.
WITH *, [coalesce(record.offence_times[-1], times[0])] + times AS before, toInteger(sqrt(size(times))) + 16 AS width
SET record.damage_totals = record.damage_totals + reduce(
      totals = [coalesce(record.damage_totals[-1], 0.0)], first IN range(0, size(times) - 1, width) |
      totals + reduce(
        block = [totals[-1]], i IN range(0, size(times) - 1)[first..first + width] |
        block + (block[-1] * 0.5 ^ ((times[i] - before[i]) / (/*$half_life_days*/180 * 86400.0)) + damage[i])
      )[1..]
    )[1..],
    record.offence_times = record.offence_times + times, record.offence_edits = record.offence_edits + edits,
    record.damage = record.damage + damage, record.length = record.length + size(times),
    record.last = CASE WHEN record.last > times[-1] THEN record.last ELSE times[-1] END
