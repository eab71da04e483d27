// Make one load of the many small ones from a source, once reputation has covered them. Writes.
MATCH (ledger:Ledger), (load:Load {files: [/*$source*/""], finished: true}) WHERE load.number <= ledger.loads
WITH load ORDER BY load.number
WITH load.filters AS filters, collect(load) AS loads, {
  pages: sum(load.pages), revisions: sum(load.revisions), with_content: sum(load.with_content),
  log_events: sum(load.log_events), first_time: min(load.first_time), last_time: max(load.last_time)
} AS totals
WITH loads, totals, loads[-1] AS last WHERE size(loads) > 1
SET last += totals
FOREACH (load IN loads[..-1] | DELETE load)
