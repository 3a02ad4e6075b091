# qa-engine with a FalkorDB of its own. See docs/deployment.md.
name: qa-engine

services:
  falkordb:
    image: falkordb/falkordb-server:v4.16.3
    restart: unless-stopped
    environment:
      # A write is on the disk before it is acknowledged. With no snapshots and no slow log, `qa forget` leaves no copy.
      REDIS_ARGS: >-
        --requirepass ${FALKORDB_PASSWORD:?Set FALKORDB_PASSWORD to letters and digits}
        --appendonly yes --appendfsync always --slowlog-log-slower-than -1
        --include /etc/qa-engine/no-snapshots.conf
      # This replaces the image's defaults, which cap a result at 10,000 rows. EFFECTS_THRESHOLD keeps the log
      # loadable after a failed write on 4.16, and CMD_INFO keeps query text out of a telemetry stream.
      FALKORDB_ARGS: EFFECTS_THRESHOLD 1000000000 CMD_INFO no CACHE_SIZE 500 RESULTSET_SIZE -1
      REDISCLI_AUTH: ${FALKORDB_PASSWORD}
    configs:
      - source: no-snapshots
        target: /etc/qa-engine/no-snapshots.conf
    volumes:
      # The image keeps its data here, not in /data as Redis's does. A volume on /data would stay empty.
      - graphs:/var/lib/falkordb/data
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 2m
    stop_grace_period: 1m

  qa:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    command: ["serve", "--host", "0.0.0.0", "--port", "8000", "--workers", "${QA_WORKERS:-2}"]
    environment:
      FALKORDB_URL: redis://:${FALKORDB_PASSWORD}@falkordb:6379
    ports:
      # Tokens travel in clear text, so publish on loopback and put a TLS proxy in front.
      - "127.0.0.1:8000:8000"
    depends_on:
      falkordb:
        condition: service_healthy
    read_only: true
    tmpfs: [/tmp]
    stop_grace_period: 20s

configs:
  # REDIS_ARGS is split on spaces, so it cannot carry an empty argument.
  no-snapshots:
    content: save ""

volumes:
  graphs:
