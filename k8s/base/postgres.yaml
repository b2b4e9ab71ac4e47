apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres, namespace: lfbench}
spec:
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata: {labels: {app: postgres}}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: main
          image: postgres:18
          env:
            - {name: POSTGRES_USER, value: lfbench}
            - {name: POSTGRES_PASSWORD_FILE, value: /secrets/postgres/password}
          # Over TCP, since the server that first makes the database listens only on its socket.
          startupProbe:
            exec: &answers {command: [pg_isready, -h, 127.0.0.1, -U, lfbench]}
            timeoutSeconds: 5
            failureThreshold: 180
          readinessProbe: {exec: *answers, timeoutSeconds: 5}
          livenessProbe: {exec: *answers, timeoutSeconds: 5, failureThreshold: 30}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: secrets, mountPath: /secrets/postgres, readOnly: true}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: secrets, secret: {secretName: postgres}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: postgres, namespace: lfbench}
spec:
  selector: {app: postgres}
  ports:
    - {port: 5432}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: postgres, namespace: lfbench}
spec:
  podSelector: {matchLabels: {app: postgres}}
  ingress:
    - ports: [{port: 5432}]
      from:
        - podSelector: {matchLabels: {role: front}}
