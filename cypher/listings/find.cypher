// Which member lists has the store, newest first? With `class_id`, those whose tree has that class.
WITH /*$class_id*/null AS class_id
MATCH (listing:Listing)
WHERE class_id IS NULL OR class_id = listing.class_id OR class_id IN listing.classes
RETURN listing {.key, .name, .members, .elsewhere, .saved_at, .conditions, .direct, .class_id, .query,
                .given, .sample} AS listing
ORDER BY listing.saved_at DESC
