apiVersion: v1
kind: Namespace
metadata:
  name: lfbench
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
# The sandbox needs two settings that no lower level permits (see common/encoder.yaml), so the encoder stands apart.
apiVersion: v1
kind: Namespace
metadata:
  name: lfbench-encoder
  labels: {pod-security.kubernetes.io/enforce: privileged}
