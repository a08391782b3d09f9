# Two servers that share conversations through Redis, and API edits through a volume:
#   TABLES=/path/to/folder TABLE=products.csv docker compose up
x-server: &server
  build: .
  command: ["${TABLE:-bikes.csv}"]
  environment:
    QTOD_REDIS: redis://redis:6379
    QTOD_TOKEN: ${QTOD_TOKEN:-}
  volumes:
    # The folder, because a mount of one file goes on showing the old file after a rename replaces it.
    - ${TABLES:-./src/qtod/examples}:/tables:ro
    - data:/data
    - cache:/cache
  depends_on:
    redis:
      condition: service_healthy
  restart: unless-stopped

services:
  first:
    <<: *server
    ports: ["127.0.0.1:8000:8000"]
  second:
    <<: *server
    ports: ["127.0.0.1:8001:8000"]
  redis:
    image: redis:7-alpine
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 2s
    restart: unless-stopped

volumes:
  data:
  cache:
