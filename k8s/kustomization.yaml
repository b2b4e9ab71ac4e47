# Your lab: edit this file and base/settings.env, then run `kubectl apply -k k8s`. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [base]

# Any of components/gpu, components/keda, components/outside-redis, components/outside-s3, components/outside-postgres
components: []

images:
  - {name: lfbench-gateway, newName: registry.example.org/lfbench-gateway, newTag: &tag "1"}
  - {name: lfbench-encoder, newName: registry.example.org/lfbench-encoder, newTag: *tag}
  - {name: lfbench-interpolator, newName: registry.example.org/lfbench-interpolator, newTag: *tag}
  - {name: lfbench-reconstructor, newName: registry.example.org/lfbench-reconstructor, newTag: *tag}
  - {name: lfbench-scorer, newName: registry.example.org/lfbench-scorer, newTag: *tag}
  - {name: lfbench-scaler, newName: registry.example.org/lfbench-scaler, newTag: *tag}

patches:
  - target: {kind: Ingress}
    patch: |
      - {op: replace, path: /spec/rules/0/host, value: lfbench.example.org}
      - {op: replace, path: /spec/tls/0/hosts/0, value: lfbench.example.org}
