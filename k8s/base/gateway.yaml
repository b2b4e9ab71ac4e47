apiVersion: batch/v1
kind: Job
metadata: {name: migrate, namespace: lfbench}
spec:
  # A Job cannot be changed, so it goes once it is done, and the next apply makes it anew.
  ttlSecondsAfterFinished: 60
  template:
    metadata: {labels: {app: migrate, role: front}}
    spec:
      restartPolicy: OnFailure
      containers:
        - name: main
          image: lfbench-gateway
          args: [lfbench, migrate]
          env:
            - {name: LFBENCH_SECRETS, value: "/secrets/workers:/secrets/gateway"}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: gateway-secrets, mountPath: /secrets/gateway, readOnly: true}
      volumes:
        - {name: gateway-secrets, secret: {secretName: gateway}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway, namespace: lfbench}
spec:
  # A lab has one gateway. Queued jobs go on while it is replaced.
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: gateway}}
  template:
    metadata:
      labels: {app: gateway, role: front}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8000"}
    spec:
      initContainers:
        # A gateway that found no lab key would make one, and print it into its log.
        - name: wait-for-migration
          image: lfbench-gateway
          args: [lfbench, migrate, --wait]
          env:
            - {name: LFBENCH_SECRETS, value: /secrets/gateway}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /var/lib/lfbench}
            - {name: gateway-secrets, mountPath: /secrets/gateway, readOnly: true}
      containers:
        - name: main
          image: lfbench-gateway
          args: [lfbench, serve, --host, 0.0.0.0, --port, "8000"]
          env:
            - {name: LFBENCH_SECRETS, value: "/secrets/workers:/secrets/gateway"}
            # So that it believes the ingress about the scheme.
            - {name: FORWARDED_ALLOW_IPS, value: "*"}
          ports:
            - {name: http, containerPort: 8000}
          # Not /readyz: while a server is down the gateway is what tells users so, and KEDA reads it too.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 20Gi}
            limits: {cpu: 2, memory: 8Gi}
          volumeMounts:
            - {name: gateway-secrets, mountPath: /secrets/gateway, readOnly: true}
      volumes:
        - {name: gateway-secrets, secret: {secretName: gateway}}
---
apiVersion: v1
kind: Service
metadata: {name: gateway, namespace: lfbench}
spec:
  selector: {app: gateway}
  ports:
    - {name: http, port: 8000}
