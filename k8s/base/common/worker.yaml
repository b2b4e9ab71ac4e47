# Every worker.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata:
      labels: {role: worker}
    spec:
      # A job that outlasts LFBENCH_STOP_SECONDS is handed back before the pod is killed.
      terminationGracePeriodSeconds: 330
      containers:
        - name: main
          env:
            - {name: LFBENCH_SECRETS, value: /secrets/workers}
            - {name: LFBENCH_STOP_SECONDS, value: "300"}
          startupProbe:
            exec: {command: [lfbench, probe, /tmp/pulse/alive]}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          readinessProbe:
            exec: {command: [lfbench, probe, /tmp/pulse/ready]}
            periodSeconds: 30
            timeoutSeconds: 10
          livenessProbe:
            exec: {command: [lfbench, probe, /tmp/pulse/alive]}
            periodSeconds: 60
            timeoutSeconds: 20
            failureThreshold: 5
