apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/outside-redis, ../../components/outside-s3, ../../components/outside-postgres]
