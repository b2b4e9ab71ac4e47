# Workers that come and go with their queues. It needs KEDA 2.17 or later.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [scaled-objects.yaml]
patches:
  - target: {kind: ScaledObject}
    patch: |
      - {op: add, path: /spec/minReplicaCount, value: 0}
      - {op: add, path: /spec/pollingInterval, value: 15}
      - {op: add, path: /spec/cooldownPeriod, value: 300}
      - op: add
        path: /spec/advanced
        value:
          # A pod for every two jobs. Counting those that run keeps the queue active until the last has ended.
          scalingModifiers: {formula: waiting + running, target: "2", activationTarget: "0"}
          # Kubernetes cannot tell a busy pod from an idle one, so all stay until the queue is idle, and then all go.
          horizontalPodAutoscalerConfig: {behavior: {scaleDown: {selectPolicy: Disabled}}}
