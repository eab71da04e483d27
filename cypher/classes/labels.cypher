// What were these items called at `until`, in epoch seconds? English, else mul, else the first language.
// A version with no date counts only today, which is the default `until`.
WITH datetime({epochSeconds: /*$until*/253402300799}) AS until
UNWIND /*$items*/["Q42"] AS id
MATCH (:Item {id: id})-[:HAS_TERM]->(term)
WHERE term.kind IN ['label', 'lemma'] AND coalesce(term.since <= until, until.year = 9999)
  AND coalesce(term.until > until, true)
WITH id, min([term.language <> 'en', term.language <> 'mul', term.language, term.value]) AS best
RETURN collect(id) AS items, collect(best[3]) AS labels
