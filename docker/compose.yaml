name: kbquality

x-kbq: &kbq
  build: {context: .., dockerfile: docker/Dockerfile}
  environment:
    NEO4J_URI: bolt://neo4j:7687
    NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set it to a password of 8 or more letters and digits}
    KBQ_TOKEN: ${KBQ_TOKEN:?Set it to a secret of 16 or more letters and digits}
    KBQ_CONTACT: ${KBQ_CONTACT:-}
  volumes:
    - store:/store
    - ${KBQ_DATA:-./data}:/data:ro
  depends_on:
    neo4j: {condition: service_healthy}

services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set it to a password of 8 or more letters and digits}
      NEO4J_dbms_usage__report_enabled: "false"
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["graph:/data"]
    healthcheck:
      test: ["CMD", "wget", "-q", "--spider", "http://localhost:7474"]
      interval: 5s
      retries: 60
    restart: unless-stopped

  queue:
    <<: *kbq
    command: ["serve", "--host", "0.0.0.0"]
    ports: ["127.0.0.1:8765:8765"]
    restart: unless-stopped

  # For one command at a time: docker compose run --rm kbq status
  kbq:
    <<: *kbq
    profiles: ["commands"]

volumes:
  graph:
  store:
