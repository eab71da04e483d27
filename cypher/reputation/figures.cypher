// How far can each editor be trusted? Or each range, country, account, page, property, class or category.
// Reads the records that `kbq reputation` keeps. Ranks one `kind` at `time` (seconds since 1970; by default
// the end of the history), or answers the pairs of a record's key and a time in `asked`.
WITH /*$half_life_days*/180 * 86400.0 AS half_life, /*$propagate*/true AS propagate,
     coalesce(/*$time*/null, head(COLLECT {
       MATCH (load:Load) RETURN max(load.last_time).epochSeconds / 86400 * 86400 + 86399
     })) AS now
CALL (now) {
  UNWIND /*$asked*/[] AS pair
  MATCH (subject:Record {key: pair[0]})
  RETURN subject, pair[1] AS time
  UNION ALL
  MATCH (subject:Record {kind: /*$kind*/"editor"})
  WHERE NOT subject.key STARTS WITH 'editor:unknown:'
  RETURN subject, now AS time
}
// Each record is read once for all the subjects that start from it.
WITH half_life, propagate, subject, time,
     subject.groups AS groups, subject.group_since AS joined, subject.group_until AS left
UNWIND [subject.key] + [i IN range(0, size(groups) - 1) WHERE propagate AND joined[i] <= time < left[i] | groups[i]] AS key
WITH half_life, key, time, collect(DISTINCT subject) AS subjects
WITH half_life, key, collect([time, subjects]) AS questions
MATCH (record:Record {key: key})
WITH * ORDER BY record.length
WITH half_life, record, questions, record.credit_totals AS credit, record.damage_totals AS damage,
     [record.days, record.offence_times] AS entries,
     [coalesce(record.verdict_times, []), record.verdict_damage] AS verdicts
UNWIND questions AS question
WITH *, question[0] AS time
// The last entry by then, found by halving, and how much of its total is left.
WITH *, [times IN entries | CASE WHEN coalesce(times[-1] <= time, true) THEN size(times) - 1 ELSE reduce(
       last = -1, bit IN range(toInteger(log(size(times)) / log(2)) + 1, 0, -1) |
       CASE WHEN times[last + toInteger(2 ^ bit)] <= time THEN last + toInteger(2 ^ bit) ELSE last END
     ) END] AS last
WITH record, time, question[1] AS subjects, last <> [-1, -1] AS has_begun,
     CASE WHEN last[0] < 0 THEN 0.0 ELSE credit[last[0]] * 0.5 ^ ((time - entries[0][last[0]]) / half_life) END AS credit,
     CASE WHEN last[1] < 0 THEN 0.0 ELSE damage[last[1]] * 0.5 ^ ((time - entries[1][last[1]]) / half_life) END
       + reduce(sum = 0.0, i IN [i IN range(0, size(verdicts[0]) - 1) WHERE verdicts[0][i] <= time] |
                sum + verdicts[1][i] * 0.5 ^ ((time - verdicts[0][i]) / half_life)) AS damage
UNWIND subjects AS subject
// A page's classes share a level and are pooled. A country has none: nobody starts from it.
WITH subject, time, CASE WHEN record = subject THEN 9 ELSE record.level END AS level,
     sum(credit) AS credit, abs(sum(damage)) AS damage, collect(record.key) AS keys,
     max(has_begun AND record = subject) AS has_begun
WHERE level IS NOT NULL
WITH * ORDER BY level
WITH subject, time, collect({keys: keys, credit: credit, damage: damage}) AS levels, max(has_begun) AS has_begun
WHERE has_begun OR /*$kind*/"editor" IS NULL
// From the broadest group to the subject, each figure is pulled towards the one before it by a few
// imaginary edits. Damage can exceed credit, as an edit earns none until its day is over.
WITH subject, time, levels, CASE subject.kind WHEN 'editor' THEN 2 ELSE 20 END AS own_pull
WITH subject, time, levels, reduce(risks = [0.05], level IN levels | risks + [
       pull IN [CASE WHEN level = levels[-1] THEN own_pull ELSE 20 END] |
       (level.damage + pull * risks[-1]) / (CASE WHEN level.credit > level.damage THEN level.credit ELSE level.damage END + pull)
     ]) AS risks
ORDER BY risks[-1] * CASE WHEN /*$worst_first*/false THEN -1 ELSE 1 END, subject.key
LIMIT /*$limit*/100
RETURN subject.key AS key, subject.name AS name, time, 1 - risks[-1] AS reputation, risks[-1] AS risk,
       1 - risks[-2] AS starts_from, levels[-1].credit AS credit, levels[-1].damage AS damage,
       CASE WHEN subject.kind = 'editor' THEN split(subject.groups[0], ':')[1] END AS account,
       CASE WHEN /*$explain*/false THEN [i IN range(0, size(levels) - 1) | {
         keys: levels[i].keys, credit: levels[i].credit, damage: levels[i].damage, risk: risks[i + 1]
       }] END AS levels
