// Which of these revisions have no verdict from a source?
RETURN [id IN /*$ids*/[] WHERE NOT EXISTS { (:Verdict {revision: id, source: /*$source*/"review"}) }] AS ids
