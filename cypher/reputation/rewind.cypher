// Drop what the reputation records say from a moment on. Writes.
WITH /*$since*/null AS since
MATCH (record:Record)
WHERE since IS NOT NULL AND coalesce(record.last >= since, true)
WITH * ORDER BY record.length
WITH record, since, size([day IN record.days WHERE day < since]) AS days,
     size([time IN record.offence_times WHERE time < since]) AS offences
SET record.days = record.days[..days], record.edits = record.edits[..days],
    record.kept = record.kept[..days], record.judged = record.judged[..days],
    record.credit_totals = record.credit_totals[..days],
    record.offence_times = record.offence_times[..offences], record.offence_edits = record.offence_edits[..offences],
    record.damage = record.damage[..offences], record.damage_totals = record.damage_totals[..offences],
    record.length = days + offences, record.last = since - 1
WITH record WHERE days = 0 AND offences = 0
DELETE record
