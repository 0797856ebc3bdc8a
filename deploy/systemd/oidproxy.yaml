# The settings of oidproxy.service. "man oidproxy" lists them all, under serve.
# "systemctl reload oidproxy" applies those of the fence and of certificates, and logs which others need a restart.

# The deployment, as an ordinary connection string. Leave credentials out: clients log in themselves.
upstream: mongodb://127.0.0.1:27017

# Where clients connect. Further members of a replica set take the ports after this one.
listen: 127.0.0.1:27117

# Metrics and health checks. There is no login, so keep the address private.
admin: 127.0.0.1:9117
# Adds the page /report, which shows namespaces, applications and clients' addresses.
#admin-report: true

# The service may write nowhere else, unless "systemctl edit oidproxy" adds ReadWritePaths.
audit-dir: /var/lib/oidproxy
# Nothing is deleted unless this is set, so the log can fill the disk.
#audit-retain-size: 20GB
# Saves a busy proxy about a seventh of its CPU. The files are then up to a tenth of a second behind.
#audit-spool: /run/oidproxy

# Protects readers that page by _id.
#fence: [shop.orders]

# At each start, systemd copies signing.pem, tls.pem and upstream.pem from /etc/oidproxy/keys, which only root can read.
#audit-signing-key: /run/credentials/oidproxy.service/signing.pem
#tls-certificate-key-file: /run/credentials/oidproxy.service/tls.pem
# A certificate that is renewed without a restart must be read in place. Give it the group oidproxy and mode 640.
#tls-certificate-key-file: /etc/oidproxy/tls.pem
