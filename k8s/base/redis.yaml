# It keeps nothing on disk: the gateway sends again what a restart loses.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: redis, namespace: lfbench}
spec:
  serviceName: redis
  selector: {matchLabels: {app: redis}}
  template:
    metadata: {labels: {app: redis}}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999}
      containers:
        - name: main
          image: redis:8.2
          args: [redis-server, /secrets/redis/redis.conf]
          readinessProbe: {tcpSocket: {port: 6379}}
          livenessProbe: {tcpSocket: {port: 6379}, initialDelaySeconds: 10}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: secrets, mountPath: /secrets/redis, readOnly: true}
      volumes:
        - {name: secrets, secret: {secretName: redis}}
---
apiVersion: v1
kind: Service
metadata: {name: redis, namespace: lfbench}
spec:
  selector: {app: redis}
  ports:
    - {port: 6379}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: redis, namespace: lfbench}
spec:
  podSelector: {matchLabels: {app: redis}}
  ingress:
    - ports: [{port: 6379}]
      from:
        - podSelector: {matchLabels: {role: front}}
        - podSelector: {matchLabels: {role: worker}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: lfbench-encoder}}
          podSelector: {matchLabels: {role: worker}}
