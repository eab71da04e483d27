"""Everything that talks to a wiki, a query service or a download host. It only ever reads."""
