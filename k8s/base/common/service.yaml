# Every pod that runs lfbench.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001}
      containers:
        - name: main
          envFrom:
            - configMapRef: {name: settings}
          volumeMounts:
            - {name: home, mountPath: /var/lib/lfbench}
            - {name: workers-secrets, mountPath: /secrets/workers, readOnly: true}
      volumes:
        # The cache, and room for the largest upload or for two codecs' output under the default limits.
        - {name: home, emptyDir: {sizeLimit: 150Gi}}
        - {name: workers-secrets, secret: {secretName: workers}}
