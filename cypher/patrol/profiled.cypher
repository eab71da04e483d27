// Which of these accounts has the wiki been asked about?
UNWIND /*$ids*/[] AS id
MATCH (user:User {key: 'id:' + id}) WHERE user.asked_at IS NOT NULL
RETURN collect(id) AS ids
