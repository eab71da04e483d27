// Have the review queue's verdicts changed since they were entered in the reputation records? A row if so.
MATCH (ledger:Ledger), (store:KbqStore) WHERE coalesce(ledger.verdicts, 0) <> coalesce(store.verdicts, 0)
RETURN true AS changed
