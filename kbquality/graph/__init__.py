"""The only code that knows Neo4j: its server, its importer and the named queries."""
