# An NVIDIA GPU for each worker that uses torch. Their images must be the CUDA ones: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, name: interpolator|reconstructor|scorer}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: any}
      spec:
        # A new pod could wait for ever for the GPU that the old one holds.
        strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
        template:
          spec:
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: main
                resources: {limits: {nvidia.com/gpu: 1}}
  # One job at a time has the GPU's memory.
  - target: {kind: Deployment, name: interpolator|reconstructor|scorer}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --concurrency=1}
