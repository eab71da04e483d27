// Which edits are rollbacks, undos and restores? Writes REVERTS, after labels/identity_reverts.
// Anyone can type a wording, so a claim with no tag is checked against the history. With `plain_names`, for a
// language whose wordings we do not know, a summary can name the reverted editor without a link.
UNWIND /*$starts*/[] AS start
MATCH (first:Revision {id: start})-[:EDITS]->(page)
MATCH (page)<-[:EDITS]-(revert)
WHERE (revert.claimed_revert IS NOT NULL OR revert.claimed_user IS NOT NULL
       OR (/*$plain_names*/false AND COUNT { (revert)-[:REVERTS]->() } > 0))
  AND revert.position >= first.position
MATCH (author)-[:MADE]->(revert)-[:FOLLOWS]->(previous)<-[:MADE]-(victim)
WHERE revert.after_gap OR NOT coalesce(revert.sha1 = previous.sha1, false)
OPTIONAL MATCH (named:Revision {id: revert.claimed_revision})
WITH start, page, revert, author, victim,
     revert.claimed_revert AS claim, split(coalesce(revert.tags, ''), ',') AS tags,
     CASE WHEN named.position < revert.position AND EXISTS { (named)-[:EDITS]->(own) WHERE own = page }
          THEN named END AS named,
     COLLECT { MATCH (revert)-[:REVERTS]->(undone) RETURN undone } AS identical
CALL (page, revert, author, victim, claim, tags, named, identical) {
  // A rollback undoes the last editor's whole run of edits. Only hashes can show that it spans a gap.
  WITH * WHERE coalesce(claim, 'rollback') = 'rollback' AND revert.after_gap IS NULL
    AND NOT (claim IS NULL AND 'mw-manual-revert' IN tags)
  MATCH (revert) ((later)-[:FOLLOWS]->(step) WHERE (later.after_gap IS NULL OR step IN identical) AND EXISTS {
          (step)<-[:MADE]-(editor) WHERE editor = victim OR editor.kind = 'hidden' = victim.kind
        })+ (edit)
  WITH edit ORDER BY edit.position
  WITH collect(edit) AS run
  WITH run, run[0] AS oldest
  OPTIONAL MATCH (oldest)-[:FOLLOWS]->(base) WHERE oldest.after_gap IS NULL
  WITH run, base, coalesce(revert.digest = base.digest, false) OR revert.sha1 = base.sha1 AS restored,
       revert.sha1 = base.sha1 AND size(run) <= 15 AS exact,
       size(identical) > 0 AND all(edit IN identical WHERE edit IN run) AS within_run,
       coalesce(revert.claimed_user = victim.name,
                /*$plain_names*/false AND size(victim.name) > 2 AND revert.comment =~
                  '(?s).*(?<![\\p{IsLatin}\\d])\\Q' + replace(victim.name, '\\E', '') + '\\E(?![\\p{IsLatin}\\d]).*'
               )
         // Some lists leave addresses out.
         OR (victim.name = '(no name)' AND revert.claimed_user =~ '[\\d.]{7,}|[\\dA-F]*:[\\dA-F:]+') AS names_them
  WITH CASE
         WHEN claim IS NULL THEN CASE WHEN names_them AND restored THEN run END
         WHEN restored THEN run
         WHEN within_run THEN identical
         WHEN 'mw-rollback' IN tags AND revert.parent_id IS NOT NULL THEN run
         WHEN restored IS NOT NULL OR NOT coalesce(names_them, false) OR size(identical) > 0 THEN null
         // With no parents, gaps are unseen. The run is whole if the summary names the editor before it.
         WHEN revert.parent_id IS NOT NULL OR EXISTS {
           MATCH (base)<-[:MADE]-(editor) WHERE revert.comment CONTAINS editor.name
         } THEN run
         ELSE run[-1..]
       END AS undone, exact, run
  // In an unknown wording, only an undo gives the number of the revision.
  WITH undone, exact,
       CASE WHEN claim IS NULL
                 AND any(edit IN run WHERE revert.comment =~ '(?s).*(?<![\\d.:])' + edit.id + '(?![\\d:]|\\.\\d).*')
            THEN 'undo' ELSE 'rollback' END AS kind
  WHERE kind = 'undo' OR 'mw-rollback' IN tags OR author.kind IN ['registered', 'bot']
  RETURN kind, undone, exact

  UNION ALL
  // An undo can leave later edits in place.
  WITH * WHERE claim = 'undo'
  RETURN 'undo' AS kind, false AS exact,
         CASE WHEN size(identical) > 0 AND (named IS NULL OR named IN identical) THEN identical
              WHEN size(identical) = 0 AND named IS NOT NULL THEN [named] END AS undone

  UNION ALL
  // A restore undoes all after the revision that it names. On an item, only Wikibase writes that wording.
  WITH * WHERE claim = 'restore'
  WITH coalesce(revert.digest = named.digest, false) OR revert.sha1 = named.sha1 AS restored
  RETURN 'restore' AS kind, revert.sha1 = named.sha1 AND revert.position - named.position <= 16 AS exact,
         CASE WHEN named IS NOT NULL AND (page:Item OR coalesce(restored, true))
              THEN COLLECT {
                MATCH (page)<-[:EDITS]-(edit) WHERE named.position < edit.position < revert.position RETURN edit
              }
              // A list may lack both the good revision and hashes. Ids grow with time.
              WHEN revert.action = 'restore' AND revert.sha1 IS NULL
              THEN COLLECT {
                MATCH (page)<-[:EDITS]-(edit)
                WHERE edit.id > revert.claimed_revision AND edit.position < revert.position RETURN edit
              }
              ELSE identical END AS undone
}
UNWIND undone AS edit
WITH * WHERE NOT EXISTS { (edit)-[:FOLLOWS]->(before) WHERE before.sha1 = edit.sha1 }
MERGE (revert)-[link:REVERTS]->(edit)
SET link.kind = kind, link.exact = coalesce(link.exact OR exact, false)
RETURN DISTINCT start
