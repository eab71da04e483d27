// Which statements and terms did these entities have at a time?
// A version with no date counts only today, which is the default `time`.
WITH /*$time*/253402300799 AS time
UNWIND /*$ids*/["Q42"] AS id
MATCH (item:Item {id: id})
RETURN id, COLLECT {
  MATCH (item)-[:HAS|HAS_TERM]->(version)
  WHERE coalesce(version.since.epochSeconds <= time, time = 253402300799)
    AND coalesce(version.until.epochSeconds > time, true)
  RETURN version {.*, since: null, until: null}
  ORDER BY version.kind, version.language, version.property, version.value, version.id
} AS versions
