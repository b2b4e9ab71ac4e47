apiVersion: apps/v1
kind: StatefulSet
metadata: {name: minio, namespace: lfbench}
spec:
  serviceName: minio
  selector: {matchLabels: {app: minio}}
  template:
    metadata: {labels: {app: minio}}
    spec:
      securityContext: {runAsUser: 10002, runAsGroup: 10002, fsGroup: 10002, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: main
          image: pgsty/silo:RELEASE.2026-11-12T00-00-00Z
          args: [server, /data, --certs-dir, /tmp/certs]
          env:
            - {name: MINIO_ROOT_USER_FILE, value: /secrets/workers/LFBENCH_S3_ACCESS_KEY}
            - {name: MINIO_ROOT_PASSWORD_FILE, value: /secrets/workers/LFBENCH_S3_SECRET_KEY}
            - {name: MINIO_BROWSER, value: "off"}
            - {name: MINIO_UPDATE, value: "off"}
          readinessProbe: {httpGet: {path: /minio/health/live, port: 9000}, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /minio/health/live, port: 9000}, timeoutSeconds: 10, failureThreshold: 12}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 4Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /secrets/workers, readOnly: true}
      volumes:
        - {name: secrets, secret: {secretName: workers}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 500Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: minio, namespace: lfbench}
spec:
  selector: {app: minio}
  ports:
    - {port: 9000}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: minio, namespace: lfbench}
spec:
  podSelector: {matchLabels: {app: minio}}
  ingress:
    - ports: [{port: 9000}]
      from:
        - podSelector: {matchLabels: {role: front}}
        - podSelector: {matchLabels: {role: worker}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: lfbench-encoder}}
          podSelector: {matchLabels: {role: worker}}
