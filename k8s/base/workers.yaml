# common/ has the rest. A worker uses as many cores as its limit. No count of replicas is given, so that applying
# these again does not undo `kubectl scale` or KEDA.
apiVersion: apps/v1
kind: Deployment
metadata: {name: encoder, namespace: lfbench-encoder, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: encoder}}
  template:
    metadata: {labels: {app: encoder}}
    spec:
      containers:
        - name: main
          image: lfbench-encoder
          args: [lfbench, worker, encoder, --pulse, /tmp/pulse, --require-sandbox]
          # Two jobs, each of which may use LFBENCH_CODEC_MEMORY.
          resources:
            requests: {cpu: 1, memory: 2Gi, ephemeral-storage: 20Gi}
            limits: {cpu: 2, memory: 18Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: interpolator, namespace: lfbench, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: interpolator}}
  template:
    metadata: {labels: {app: interpolator}}
    spec:
      containers:
        - name: main
          image: lfbench-interpolator
          args: [lfbench, worker, interpolator, --pulse, /tmp/pulse]
          resources:
            requests: {cpu: 1, memory: 2Gi, ephemeral-storage: 20Gi}
            limits: {cpu: 2, memory: 8Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reconstructor, namespace: lfbench, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: reconstructor}}
  template:
    metadata: {labels: {app: reconstructor}}
    spec:
      containers:
        - name: main
          image: lfbench-reconstructor
          args: [lfbench, worker, reconstructor, --pulse, /tmp/pulse]
          resources:
            requests: {cpu: 1, memory: 2Gi, ephemeral-storage: 20Gi}
            limits: {cpu: 2, memory: 8Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: scorer, namespace: lfbench, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: scorer}}
  template:
    metadata: {labels: {app: scorer}}
    spec:
      containers:
        - name: main
          image: lfbench-scorer
          args: [lfbench, worker, scorer, --pulse, /tmp/pulse]
          resources:
            requests: {cpu: 1, memory: 2Gi, ephemeral-storage: 20Gi}
            limits: {cpu: 2, memory: 8Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: scaler, namespace: lfbench, labels: {role: worker}}
spec:
  selector: {matchLabels: {app: scaler}}
  template:
    metadata: {labels: {app: scaler}}
    spec:
      containers:
        - name: main
          image: lfbench-scaler
          args: [lfbench, worker, scaler, --pulse, /tmp/pulse]
          resources:
            requests: {cpu: 250m, memory: 512Mi, ephemeral-storage: 1Gi}
            limits: {cpu: 1, memory: 4Gi}
