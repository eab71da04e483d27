// Enter the review queue's verdicts in the records. Writes.
// A verdict tops an edit's damage up to that of a full revert, or takes away what a revert has charged.
MATCH (ledger:Ledger), (store:KbqStore)
SET ledger.verdicts = store.verdicts
WITH /*$half_life_days*/180 * 86400.0 AS half_life
CALL () {
  MATCH (record:Judged)
  REMOVE record:Judged, record.verdict_times, record.verdict_damage
}
MATCH (verdict:Verdict) WHERE verdict.counts_from IS NOT NULL
MATCH (user)-[:MADE]->(edit:Revision {id: verdict.revision})-[:EDITS]->(page)
MATCH (own:Record {key: 'editor:' + user.key}), (place:Record {key: 'page:' + coalesce(page.id, page.page_id)})
WITH *, [i IN range(0, size(own.offence_edits) - 1) WHERE own.offence_edits[i] = edit.id] AS charges
WITH *, reduce(time = verdict.counts_from, i IN charges |
               CASE WHEN own.offence_times[i] > time THEN own.offence_times[i] ELSE time END) AS time
WITH edit, own, place, time,
     CASE verdict.verdict WHEN 'vandalism' THEN 0.5 ^ ((time - edit.time.epochSeconds) / half_life) ELSE 0.0 END
       - reduce(sum = 0.0, i IN charges | sum + own.damage[i] * 0.5 ^ ((time - own.offence_times[i]) / half_life)) AS damage
WHERE damage <> 0
CALL (edit, own, place, time) {
  UNWIND [own, place] AS subject
  UNWIND [subject.key] + [i IN range(0, size(subject.groups) - 1)
                          WHERE subject.group_since[i] <= time < subject.group_until[i] | subject.groups[i]] AS key
  RETURN key
  UNION
  RETURN 'property:' + edit.property AS key
}
WITH key, collect(time) AS times, collect(damage) AS damage
MATCH (record:Record {key: key})
SET record:Judged, record.verdict_times = times, record.verdict_damage = damage
