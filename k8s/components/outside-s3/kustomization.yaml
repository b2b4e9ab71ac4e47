# An S3 service that runs elsewhere. Its address goes into the Secrets: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {name: minio, kind: StatefulSet|Service|NetworkPolicy}
    patch: "{$patch: delete, apiVersion: v1, kind: any, metadata: {name: any}}"
  # To any address. Add `to: [{ipBlock: {cidr: ...}}]` to narrow it.
  - target: {kind: NetworkPolicy, name: to-queues-and-store}
    patch: |
      - {op: add, path: /spec/egress/-, value: {ports: [{port: 443}, {port: 9000}]}}
