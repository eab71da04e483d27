// Which loads do the reputation records cover? No row while they are being worked out.
MATCH (ledger:Ledger) WHERE ledger.rebuilding IS NULL
RETURN ledger.loads AS loads
