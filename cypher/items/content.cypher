// Which statements and terms did these entities have at a time?
WITH /*$time*/4102444800 AS time
UNWIND /*$ids*/["Q42"] AS id
MATCH (item:Item {id: id})
RETURN id, COLLECT {
  MATCH (item)-[:HAS|HAS_TERM]->(version)
  WHERE version.since.epochSeconds <= time < coalesce(version.until.epochSeconds, time + 1)
  RETURN version {.*, since: null, until: null}
  ORDER BY version.kind, version.language, version.property, version.value, version.id
} AS versions
