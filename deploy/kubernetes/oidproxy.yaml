upstream: mongodb://mongo-0.mongo:27017,mongo-1.mongo:27017,mongo-2.mongo:27017/?replicaSet=rs0
# The kubelet and Prometheus come to the pod's address.
admin: 0.0.0.0:9117
# Less than the volume holds.
audit-retain-size: 4GB
threads: 1
