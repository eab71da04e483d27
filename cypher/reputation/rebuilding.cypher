// Mark the reputation records as partial, until reputation/covered. Writes.
MATCH (ledger:Ledger)
SET ledger.rebuilding = true
