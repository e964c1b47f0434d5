# Put POSTGRES_PASSWORD in .env, then run: docker compose up -d --build
# See docs/database.md.
name: agentdex

x-environment: &environment
  AGENTDEX_DATABASE_URL: postgres://agentdex@db:5432/agentdex?sslmode=disable
  # Kept out of the URL, so that any character works.
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}
  AGENTDEX_LISTEN: 0.0.0.0:8080
  AGENTDEX_PUBLIC_URL: ${AGENTDEX_PUBLIC_URL:-http://127.0.0.1:8080}
  # Optional: empty means unset.
  AGENTDEX_ADMIN_TOKEN: ${AGENTDEX_ADMIN_TOKEN:-}
  AGENTDEX_CREDENTIALS_KEY: ${AGENTDEX_CREDENTIALS_KEY:-}

x-agentdex: &agentdex
  build: .
  environment: *environment
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 40s
  healthcheck:
    test: [CMD, wget, -q, --no-proxy, -O, /dev/null, "http://127.0.0.1:8080/readyz"]
    interval: 5s
    timeout: 5s
    start_period: 60s

services:
  db:
    image: postgres:17-alpine
    user: postgres
    command: postgres -c shared_buffers=256MB -c max_wal_size=2GB -c random_page_cost=1.1 -c jit=off -c max_connections=200
    environment:
      POSTGRES_USER: agentdex
      POSTGRES_DB: agentdex
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, for example to the output of openssl rand -hex 24}
    volumes:
      - data:/var/lib/postgresql/data
    shm_size: 256mb
    restart: unless-stopped
    stop_grace_period: 60s
    healthcheck:
      # Over TCP: the server that the image runs while it initialises answers on the socket alone.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, agentdex, -d, agentdex]
      interval: 5s
      timeout: 5s
      start_period: 60s

  api:
    <<: *agentdex
    command: [serve, --roles=api]
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      db: {condition: service_healthy}

  crawler:
    <<: *agentdex
    command: [serve, --roles=crawler]
    depends_on:
      db: {condition: service_healthy}
      # So that the first admin token is printed in the log of api.
      api: {condition: service_healthy}

volumes:
  data:
