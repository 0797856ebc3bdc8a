# Settings for "oidproxy serve --config FILE". Each key is also a flag (--audit-dir) and a
# variable (OIDPROXY_AUDIT_DIR); a flag beats a variable, and a variable beats this file.
# The lines in force show the defaults. Those that begin with "#" and a key are examples.

# The deployment, as an ordinary connection string. Leave credentials out: clients log in themselves.
upstream: mongodb://127.0.0.1:27017

# Where clients connect. Further members of a replica set take the ports after this one.
listen: 127.0.0.1:27117
# The host that clients are told to use, when they cannot reach the one above (containers, NAT).
#advertise: proxy.example.net
# Fixed listening ports for members.
#member-port: [db1.example.net:27017=27117, db2.example.net:27017=27118]
# Serves /metrics, /healthz and /readyz.
#admin: 127.0.0.1:9117
# Also serves the live report there, which shows namespaces and addresses to whoever can reach it.
admin-report: false
# Event loop threads; by default one for every two cores, from 1 to 4.
#threads: 2
# How long a connection may be idle before TCP asks whether its peer is there.
keepalive: 120s
# Balancers that name each client by the PROXY protocol, and whether to name it to the server in turn.
#proxy-protocol-from: [10.0.0.5, 10.0.1.0/24]
proxy-protocol-upstream: false

# "assign" adds missing ids; "observe" leaves them to the server.
mode: assign
# "standard" as drivers do, "monotonic" always rising, or "legacy" with a host hash and the PID.
id-scheme: standard
# Random by default. This value makes the counter wrap at the fourth id.
#counter-start: fffffd

audit-dir: oidproxy-audit
# "periodic" syncs to disk every second; "always" before every reply.
audit-sync: periodic
audit-file-size: 64MB
# Signs the seals. "openssl genpkey -algorithm ed25519" makes such a key.
#audit-signing-key: /etc/oidproxy/signing.pem
# Nothing is deleted unless one of these is set.
#audit-retain-size: 20GB
#audit-retain-age: 30d
# While the log cannot be written: "serve" writes and record the gap, or "refuse" them.
audit-on-failure: serve
# A write or a sync that hangs for this long counts as a failure.
audit-timeout: 5s
# Where a busy proxy's records wait to be written: "auto", "off", or a directory in memory that outlives the proxy.
audit-spool: auto
# Pack finished files as *.jsonl.zst.
audit-compress: false
audit-users: false
#audit-ns: ["shop.*"]

# TLS towards clients, with PEM files as mongod takes them. TLS towards the server is set in "upstream".
#tls-certificate-key-file: /etc/oidproxy/proxy.pem
#tls-key-password: better given as OIDPROXY_TLS_KEY_PASSWORD
# With an authority, clients must show a certificate, unless that is made optional.
#tls-ca-file: /etc/oidproxy/ca.pem
tls-client-certificate-optional: false

# Each of these lets clients borrow something of the proxy's identity. Read docs/security.md first.
allow-x509-login: false
allow-lending-certificate: false
allow-remote-clients: false

max-connections: 10000
# By default nine tenths of those.
#max-connections-per-address: 9000
# Across all connections. Above 192MB, raise -Xmx and -XX:MaxDirectMemorySize in OIDPROXY_JAVA_OPTS with it.
max-buffered: 192MB
# How long a half-sent message may stall. Idle connections are never cut.
stall-timeout: 30s
# How long requests in flight may take to finish at shutdown.
drain-timeout: 10s

# Protects readers that page by _id; see docs/fence.md. Quote a pattern that begins with *.
#fence: [shop.orders, "*.events"]
#fence-app: [nightly-sync]
fence-lag: 1s
fence-grace: 10s
fence-max-hold: 2m
fence-max-wait: 10s
fence-hold-future: false

# Proxies with the same fleet share one fence; see docs/fleet.md.
#fleet: mongodb://oidproxy@db1,db2,db3/oidproxy
#fleet-password-file: /etc/oidproxy/fleet-password
fleet-lease: 15s
