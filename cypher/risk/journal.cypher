// Which revisions did the small loads after one write?
MATCH (entry:Journal) WHERE entry.number > /*$after*/0
RETURN entry.revisions AS revisions
