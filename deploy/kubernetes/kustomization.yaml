# Three NATS servers and three orchestrators: see docs/clusters.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [nats.yaml, orchestrator.yaml]
images:
  - {name: tutti, newName: tutti, newTag: local}
