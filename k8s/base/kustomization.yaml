apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespaces.yaml
  - redis.yaml
  - minio.yaml
  - postgres.yaml
  - gateway.yaml
  - workers.yaml
  - encoder-seccomp.yaml
  - ingress.yaml
  - network-policies.yaml

configMapGenerator:
  - {name: settings, namespace: lfbench, envs: [settings.env]}
  - {name: settings, namespace: lfbench-encoder, envs: [settings.env]}
  - {name: seccomp, namespace: lfbench-encoder, files: [encoder.json=encoder-seccomp.json]}

# What several pods have in common, from the widest to the narrowest.
patches:
  - {path: common/restricted.yaml, target: {kind: Deployment|StatefulSet|Job|DaemonSet}}
  - {path: common/service.yaml, target: {kind: Deployment|Job}}
  - {path: common/worker.yaml, target: {kind: Deployment, labelSelector: role=worker}}
  - {path: common/encoder.yaml, target: {kind: Deployment, name: encoder}}
