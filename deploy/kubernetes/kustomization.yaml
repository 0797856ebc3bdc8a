# An application with oidproxy as its sidecar. It needs Kubernetes 1.29 or later, and has never been run in a cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - application.yaml
patches:
  - path: sidecar.yaml
# The generated name changes with the settings, which replaces the pods.
configMapGenerator:
  - name: oidproxy
    files:
      - oidproxy.yaml
images:
  # No image is published. Build the project's Dockerfile, and name your copy here.
  - name: oidproxy
    newName: registry.example.net/oidproxy
    newTag: 0.1.0
