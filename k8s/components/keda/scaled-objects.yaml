# The gateway's depth is the sum of a queue's Redis lists, one for each priority. So KEDA needs no password either.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: encoder, namespace: lfbench-encoder}
spec:
  scaleTargetRef: {name: encoder}
  maxReplicaCount: 16
  triggers:
    - name: waiting
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_queue_depth{queue="encode"}
    - name: running
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_jobs_running{queue="encode"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: interpolator, namespace: lfbench}
spec:
  scaleTargetRef: {name: interpolator}
  maxReplicaCount: 4
  triggers:
    - name: waiting
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_queue_depth{queue="interpolate"}
    - name: running
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_jobs_running{queue="interpolate"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: reconstructor, namespace: lfbench}
spec:
  scaleTargetRef: {name: reconstructor}
  maxReplicaCount: 4
  triggers:
    - name: waiting
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_queue_depth{queue="reconstruct"}
    - name: running
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_jobs_running{queue="reconstruct"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: scorer, namespace: lfbench}
spec:
  scaleTargetRef: {name: scorer}
  maxReplicaCount: 8
  triggers:
    - name: waiting
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_queue_depth{queue="score"}
    - name: running
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_jobs_running{queue="score"}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: scaler, namespace: lfbench}
spec:
  scaleTargetRef: {name: scaler}
  maxReplicaCount: 2
  triggers:
    - name: waiting
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_queue_depth{queue="scale"}
    - name: running
      type: metrics-api
      metadata:
        url: http://gateway.lfbench.svc:8000/metrics
        format: prometheus
        valueLocation: lfbench_jobs_running{queue="scale"}
