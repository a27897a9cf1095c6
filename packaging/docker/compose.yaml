# Three gates behind nginx, on PostgreSQL and S3. NOT RUN with a container engine; docs/install.md says what was
# checked, and what goes into .env.
name: sandgate

x-sandgate: &sandgate
  build: { context: ../.., dockerfile: packaging/docker/Dockerfile }
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [default, storage]

x-settings: &settings
  SANDGATE_NPM_UPSTREAM: ${NPM_UPSTREAM:?give a registry's URL, or off}
  SANDGATE_PYPI_UPSTREAM: ${PYPI_UPSTREAM:?give a simple index's URL, or off}
  SANDGATE_PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:4880}
  SANDGATE_STORE: postgres://sandgate@postgres/sandgate
  PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:?make one up}

x-s3-key: &s3-key
  AWS_ACCESS_KEY_ID: sandgate
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?make one up}

x-gate: &gate
  <<: *sandgate
  # The CA's key is looked for in the data folder, which is each gate's own volume.
  entrypoint: [sh, -c, "ln -sf /keys/ca.key /var/lib/sandgate/ && exec sandgate serve"]
  environment:
    <<: [*settings, *s3-key]
    SANDGATE_ADMIN_LISTEN: 0.0.0.0:4881
    SANDGATE_LOG_KEY: /keys/log.key
    SANDGATE_BLOBS: s3://packages
    SANDGATE_BLOBS_ENDPOINT: http://s3:8333
  volumes: ["keys:/keys:ro"]
  depends_on:
    keys: { condition: service_completed_successfully }
    s3: { condition: service_started }
  stop_grace_period: 30s # longer than drain_timeout
  restart: unless-stopped

services:
  gate-1: { <<: *gate, ports: ["127.0.0.1:4881:4881"] }
  gate-2: { <<: *gate, ports: ["127.0.0.1:4882:4881"] }
  gate-3: { <<: *gate, ports: ["127.0.0.1:4883:4881"] }

  # Makes the keys of the log and of the CA, unless they are there. Back this volume up with the database.
  keys:
    <<: *sandgate
    entrypoint: [sh, -c, "sandgate log key && sandgate ca"]
    environment: *settings
    volumes: ["keys:/var/lib/sandgate"]
    depends_on:
      postgres: { condition: service_healthy }

  nginx:
    image: nginx:1.28
    ports: ["${LISTEN:-127.0.0.1:4880}:4880"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    depends_on: # It looks the gates' addresses up once.
      gate-1: { condition: service_healthy, restart: true }
      gate-2: { condition: service_healthy, restart: true }
      gate-3: { condition: service_healthy, restart: true }
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: sandgate
      POSTGRES_PASSWORD: *postgres-password
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [storage]
    healthcheck: # By TCP, which is off while the database is first made.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sandgate]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # Its master, filer and volumes ask for no key, so they stay on loopback. The first upload makes the bucket.
  s3:
    image: chrislusf/seaweedfs:4.09
    command: >-
      server -s3 -s3.ip.bind=0.0.0.0 -ip=127.0.0.1 -ip.bind=127.0.0.1
      -master.volumePreallocate=false -master.telemetry=false
    environment: *s3-key
    volumes: ["s3:/data"]
    networks: [storage]
    restart: unless-stopped

networks:
  storage: { internal: true }

volumes:
  keys:
  postgres:
  s3:
