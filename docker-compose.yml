# MongoDB behind the proxy, for trying it out. Connect to mongodb://127.0.0.1:27117.
# The server has no password, so nothing is published beyond loopback.
services:
  mongo:
    image: mongo:8
    volumes:
      - data:/data/db
    healthcheck:
      test: ["CMD", "mongosh", "--quiet", "--eval", "db.runCommand({ping: 1})"]
      interval: 5s
      retries: 12

  oidproxy:
    build: .
    depends_on:
      mongo:
        condition: service_healthy
    environment:
      OIDPROXY_UPSTREAM: mongodb://mongo:27017
      OIDPROXY_ADVERTISE: 127.0.0.1
      OIDPROXY_ADMIN: 0.0.0.0:9117
    ports:
      - 127.0.0.1:27117:27117
      - 127.0.0.1:9117:9117
    volumes:
      - audit:/var/lib/oidproxy
    # Longer than the proxy's drain, so that the log gets its end record.
    stop_grace_period: 15s

volumes:
  data:
  audit:
