# Two replicas on one PostgreSQL, at 127.0.0.1:8080 and :8081. See docs/deployment.md.
x-replica: &replica
  build: .
  command: [serve, --flows=/flows, "--listen=0.0.0.0:8080", "--db=postgres://callflow@postgres/callflow", "--model=${CALLFLOW_MODEL:-}"]
  environment:
    CALLFLOW_API_KEY: ${CALLFLOW_API_KEY:?}
    CALLFLOW_ENCRYPTION_KEY: ${CALLFLOW_ENCRYPTION_KEY:?}
    PGPASSWORD: ${POSTGRES_PASSWORD:?}
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
  volumes: ["${CALLFLOW_FLOWS:-./examples}:/flows:ro"]
  depends_on:
    postgres: {condition: service_healthy}
  restart: unless-stopped
  stop_grace_period: 40s # longer than --drain

services:
  first:
    <<: *replica
    ports: ["127.0.0.1:8080:8080"]
  second:
    <<: *replica
    ports: ["127.0.0.1:8081:8080"]
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: callflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, since the server that initialises the database listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=callflow]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
