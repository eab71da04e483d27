// Mark a load as whole, and forget the earlier problems of the files that it read again. Writes.
MATCH (load:Load {number: /*$number*/0})
SET load.finished = true
WITH load
MATCH (earlier:Load)
WHERE earlier.number < load.number AND size(earlier.problems) > 0
SET earlier.problems = [
  problem IN earlier.problems
  WHERE none(file IN load.files WHERE problem STARTS WITH file + ':' OR problem STARTS WITH file + ', at page')
]
