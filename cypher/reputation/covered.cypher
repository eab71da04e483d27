// Note how many loads the reputation records cover. Writes.
UNWIND /*$ledgers*/[] AS row
MERGE (ledger:Ledger)
SET ledger = row, ledger.name = 'Reputation records'
