# Hindsight Admin beside a self-hosted Dify. See docs/deployment.md.
name: hindsight

x-hindsight: &hindsight
  build: .
  restart: unless-stopped
  init: true
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://hindsight:${HINDSIGHT_DATABASE_PASSWORD:?set it in .env, in letters and digits}@hindsight-db/hindsight
  volumes:
    - data:/data # the secret key and the embedding model
  networks: [default, dify]
  depends_on:
    hindsight-db:
      condition: service_healthy

# The names are prefixed because Dify's network already has a "web", a "worker" and a "db".
services:
  hindsight-web:
    <<: *hindsight
    command: [web, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s

  hindsight-worker:
    <<: *hindsight
    command: [worker]

  hindsight-db:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 512mb
    # The last two keep customers' text out of PostgreSQL's own log.
    command: -c shared_buffers=256MB -c work_mem=32MB -c jit=off -c random_page_cost=1.1
      -c log_min_error_statement=panic -c log_error_verbosity=terse
    environment:
      POSTGRES_USER: hindsight
      POSTGRES_PASSWORD: ${HINDSIGHT_DATABASE_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hindsight]
      interval: 5s

networks:
  dify:
    external: true
    name: ${DIFY_NETWORK:-docker_default}

volumes:
  data:
  postgres:
