# A seccomp profile has to lie on the node. This copies the encoder's there, and sees nothing else of the node.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: encoder-seccomp, namespace: lfbench-encoder}
spec:
  selector: {matchLabels: {app: encoder-seccomp}}
  template:
    metadata: {labels: {app: encoder-seccomp}}
    spec:
      securityContext: {runAsUser: 10001}
      initContainers:
        - name: copy
          image: lfbench-encoder
          args: [cp, /profile/encoder.json, /node/encoder.json]
          workingDir: /
          resources: &little
            requests: {cpu: 1m, memory: 8Mi}
            limits: {memory: 64Mi}
          securityContext:
            # The kubelet's folder belongs to root.
            runAsUser: 0
            runAsNonRoot: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: profile, mountPath: /profile}
            - {name: node, mountPath: /node}
      containers:
        - {name: main, image: lfbench-encoder, args: [sleep, infinity], resources: *little}
      volumes:
        - {name: profile, configMap: {name: seccomp}}
        - {name: node, hostPath: {path: /var/lib/kubelet/seccomp/lfbench, type: DirectoryOrCreate}}
