// How many edits had these subjects by a time, how many were reverted, and what share of their content was kept?
WITH /*$time*/4102444800 AS time
UNWIND /*$keys*/["wiki:all"] AS key
MATCH (record:Record {key: key})
WITH * ORDER BY record.length
WITH key, record, size([day IN record.days WHERE day <= time]) AS days,
     size([each IN record.offence_times WHERE each <= time]) AS offences
WITH *, reduce(sum = 0, judged IN record.judged[..days] | sum + judged) AS judged
RETURN key, reduce(sum = 0, edits IN record.edits[..days] | sum + edits) AS edits,
       size([damage IN record.damage[..offences] WHERE damage > 0]) AS reverted,
       CASE WHEN judged > 0 THEN reduce(sum = 0.0, kept IN record.kept[..days] | sum + kept) / judged END AS kept
