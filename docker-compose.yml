# A whole lab on one machine: docker compose up -d --wait
# Settings go in a file .env beside this one. See docs/operations.md.
name: lfbench

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  logging: {driver: local}

x-build: &build
  context: .
  dockerfile: deploy/Dockerfile
  # An argument that is not set keeps the Dockerfile's default.
  args: [BASE_IMAGE, CUDA_IMAGE, TORCH_INDEX]

x-service: &service
  <<: *confined
  pull_policy: build
  env_file: [{path: .env, required: false}]

x-health: &health {interval: 10s, timeout: 5s, retries: 6, start_period: 5m}

x-secrets-made: &secrets-made
  secrets: {condition: service_completed_successfully}

x-gateway: &gateway
  <<: *service
  image: ${REGISTRY:+$REGISTRY/}lfbench-gateway:${TAG:-latest}
  environment:
    LFBENCH_SECRETS: /secrets/workers:/secrets/gateway
    # So that it believes a proxy about the scheme.
    FORWARDED_ALLOW_IPS: "*"
  volumes: [gateway:/var/lib/lfbench, workers-secrets:/secrets/workers:ro, gateway-secrets:/secrets/gateway:ro]
  networks: [default, database]

x-worker: &worker
  <<: *service
  environment:
    LFBENCH_SECRETS: /secrets/workers
    LFBENCH_STOP_SECONDS: "50"
    # These may be in .env, and are the gateway's alone.
    LFBENCH_DATABASE_URL: ""
    LFBENCH_LAB_KEY: ""
  stop_grace_period: 60s
  depends_on: *secrets-made
  healthcheck: {<<: *health, test: [CMD, lfbench, probe, /tmp/pulse/ready]}

services:
  secrets:
    <<: *confined
    image: ${REGISTRY:+$REGISTRY/}lfbench-gateway:${TAG:-latest}
    pull_policy: never
    restart: "no"
    command: [python, /opt/lfbench/make_secrets.py, --volumes, /secrets]
    # New volumes belong to root.
    user: "0"
    working_dir: /
    network_mode: none
    volumes:
      - all-secrets:/secrets/all
      - gateway-secrets:/secrets/gateway
      - postgres-secrets:/secrets/postgres
      - redis-secrets:/secrets/redis
      - workers-secrets:/secrets/workers

  redis:
    <<: *confined
    image: ${REDIS_IMAGE:-redis:8.2}
    command: [redis-server, /secrets/redis/redis.conf]
    user: "999:999"
    volumes: [redis-secrets:/secrets/redis:ro]
    depends_on: *secrets-made
    healthcheck: {<<: *health, test: [CMD-SHELL, redis-cli ping | grep -q NOAUTH]}

  # Nothing depends on it here, so that any S3 service can stand in. The services wait until their store answers.
  minio:
    <<: *confined
    image: ${MINIO_IMAGE:-pgsty/silo:RELEASE.2026-11-12T00-00-00Z}
    scale: ${MINIO_COUNT:-1}
    command: [server, /data, --certs-dir, /tmp/certs]
    environment:
      MINIO_ROOT_USER_FILE: /secrets/workers/LFBENCH_S3_ACCESS_KEY
      MINIO_ROOT_PASSWORD_FILE: /secrets/workers/LFBENCH_S3_SECRET_KEY
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: [minio:/data, workers-secrets:/secrets/workers:ro]
    depends_on: *secrets-made
    healthcheck: {<<: *health, test: [CMD, curl, -fsS, "http://127.0.0.1:9000/minio/health/live"]}

  postgres:
    <<: *confined
    image: ${POSTGRES_IMAGE:-postgres:18}
    user: "999:999"
    environment:
      POSTGRES_USER: lfbench
      POSTGRES_PASSWORD_FILE: /secrets/postgres/password
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    volumes: [postgres:/var/lib/postgresql, postgres-secrets:/secrets/postgres:ro]
    networks: [database]
    depends_on: *secrets-made
    # Over TCP, since the server that first makes the database listens only on its socket.
    healthcheck: {<<: *health, test: [CMD, pg_isready, -h, 127.0.0.1, -U, lfbench]}

  migrate:
    <<: *gateway
    pull_policy: never
    restart: "no"
    command: [lfbench, migrate]
    depends_on:
      postgres: {condition: service_healthy}

  gateway:
    <<: *gateway
    build: {<<: *build, target: gateway}
    command: [lfbench, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    stop_grace_period: 30s
    depends_on:
      migrate: {condition: service_completed_successfully}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]

  encoder:
    <<: *worker
    image: ${REGISTRY:+$REGISTRY/}lfbench-encoder:${TAG:-latest}
    build: {<<: *build, target: encoder}
    command: [lfbench, worker, encoder, --pulse, /tmp/pulse, --require-sandbox]
    volumes: [encoder:/var/lib/lfbench, workers-secrets:/secrets/workers:ro]
    # What bubblewrap needs, and no capability: see docs/sandbox.md.
    security_opt:
      - no-new-privileges:true
      - seccomp=k8s/base/encoder-seccomp.json
      - apparmor=unconfined
      - systempaths=unconfined
    mem_limit: ${ENCODER_MEMORY:-32g}
    pids_limit: 16384

  interpolator:
    <<: *worker
    image: ${REGISTRY:+$REGISTRY/}lfbench-interpolator:${TAG:-latest}
    build: {<<: *build, target: interpolator}
    command: [lfbench, worker, interpolator, --pulse, /tmp/pulse]
    volumes: [interpolator:/var/lib/lfbench, workers-secrets:/secrets/workers:ro]

  reconstructor:
    <<: *worker
    image: ${REGISTRY:+$REGISTRY/}lfbench-reconstructor:${TAG:-latest}
    build: {<<: *build, target: reconstructor}
    command: [lfbench, worker, reconstructor, --pulse, /tmp/pulse]
    volumes: [reconstructor:/var/lib/lfbench, workers-secrets:/secrets/workers:ro]

  scorer:
    <<: *worker
    image: ${REGISTRY:+$REGISTRY/}lfbench-scorer:${TAG:-latest}
    build: {<<: *build, target: scorer}
    command: [lfbench, worker, scorer, --pulse, /tmp/pulse]
    volumes: [scorer:/var/lib/lfbench, workers-secrets:/secrets/workers:ro]

  scaler:
    <<: *worker
    image: ${REGISTRY:+$REGISTRY/}lfbench-scaler:${TAG:-latest}
    build: {<<: *build, target: scaler}
    command: [lfbench, worker, scaler, --pulse, /tmp/pulse]
    volumes: [scaler:/var/lib/lfbench, workers-secrets:/secrets/workers:ro]

networks:
  database: {internal: true}

volumes:
  # The lab's data.
  minio:
  postgres:
  all-secrets:
  # Copies of all-secrets, in parts.
  gateway-secrets:
  postgres-secrets:
  redis-secrets:
  workers-secrets:
  # Caches and scratch space.
  gateway:
  encoder:
  interpolator:
  reconstructor:
  scorer:
  scaler:
