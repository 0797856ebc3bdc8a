# NOT RUN: this file passes `docker-compose config`, but its containers have never been built or started.
#
# MongoDB behind a fleet of three fenced proxies and HAProxy, for trying it out:
#
#   docker compose -f deploy/compose/fleet.yaml up
#   docker compose -f deploy/compose/fleet.yaml exec proxy1 oidproxy fleet 'mongodb://mongo/oidproxy?replicaSet=rs'
#
# Connect to mongodb://127.0.0.1:27117/?replicaSet=rs. HAProxy keeps all clients of one address on one proxy, so stop
# that one to see them move. The server has no password, so nothing is published beyond loopback.
name: oidproxy-fleet

x-proxy: &proxy
  build: ../..
  depends_on:
    mongo:
      condition: service_healthy
  environment:
    OIDPROXY_UPSTREAM: mongodb://mongo:27017/?replicaSet=rs
    OIDPROXY_FLEET: mongodb://mongo:27017/oidproxy?replicaSet=rs
    OIDPROXY_FENCE: shop.*
    # Where clients reach HAProxy.
    OIDPROXY_ADVERTISE: 127.0.0.1
    OIDPROXY_PROXY_PROTOCOL_FROM: 10.0.0.10
    OIDPROXY_ADMIN: 0.0.0.0:9117
  # Longer than the proxy's hand-over and drain, so that it leaves the fleet and the log gets its end record.
  stop_grace_period: 20s

services:
  mongo:
    image: mongo:8
    command: ["--replSet", "rs"]
    networks:
      default:
        ipv4_address: 10.0.0.20
    volumes:
      - data:/data/db
    healthcheck:
      # Its first run makes the replica set, which transactions need.
      test:
        - CMD
        - mongosh
        - --quiet
        - --eval
        - |
          if (!db.hello().setName) rs.initiate({_id: 'rs', members: [{_id: 0, host: 'mongo:27017'}]});
          quit(db.hello().isWritablePrimary ? 0 : 1);
      interval: 5s
      retries: 12

  proxy1:
    <<: *proxy
    networks:
      default:
        ipv4_address: 10.0.0.11
    ports:
      - 127.0.0.1:9117:9117
    volumes:
      - audit1:/var/lib/oidproxy

  proxy2:
    <<: *proxy
    networks:
      default:
        ipv4_address: 10.0.0.12
    ports:
      - 127.0.0.1:9118:9117
    volumes:
      - audit2:/var/lib/oidproxy

  proxy3:
    <<: *proxy
    networks:
      default:
        ipv4_address: 10.0.0.13
    ports:
      - 127.0.0.1:9119:9117
    volumes:
      - audit3:/var/lib/oidproxy

  haproxy:
    image: haproxy:lts
    depends_on: [proxy1, proxy2, proxy3]
    networks:
      default:
        ipv4_address: 10.0.0.10
    ports:
      - 127.0.0.1:27117:27117
    volumes:
      - ../haproxy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    # For its statistics socket.
    tmpfs:
      - /run/haproxy:mode=1777

# The addresses are those in haproxy.cfg. If your own network uses them, change both files.
networks:
  default:
    ipam:
      config:
        - subnet: 10.0.0.0/27

volumes:
  data:
  audit1:
  audit2:
  audit3:
