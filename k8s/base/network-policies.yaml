# Nothing passes that a policy does not name. What each server lets in stands beside that server.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-names, namespace: lfbench}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: only-names, namespace: lfbench-encoder}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
# From anywhere, since ingress controllers, KEDA and Prometheus live in other places on every cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: gateway, namespace: lfbench}
spec:
  podSelector: {matchLabels: {app: gateway}}
  ingress:
    - ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-database, namespace: lfbench}
spec:
  podSelector: {matchLabels: {role: front}}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchLabels: {app: postgres}}}]
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-queues-and-store, namespace: lfbench}
spec:
  podSelector: {matchExpressions: [{key: role, operator: In, values: [front, worker]}]}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchExpressions: [{key: app, operator: In, values: [redis, minio]}]}}]
      ports: [{port: 6379}, {port: 9000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: to-queues-and-store, namespace: lfbench-encoder}
spec:
  podSelector: {matchLabels: {role: worker}}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: lfbench}}
          podSelector: {matchExpressions: [{key: app, operator: In, values: [redis, minio]}]}
      ports: [{port: 6379}, {port: 9000}]
