apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: gateway
  namespace: lfbench
  # Scenes are gigabytes, and the gateway has limits of its own. Other controllers have other names for these.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
spec:
  tls:
    - {hosts: [lfbench.example.org], secretName: tls}
  rules:
    - host: lfbench.example.org
      http:
        # The API and the pages. /metrics and the probes stay inside the cluster.
        paths:
          - {path: /v1, pathType: Prefix, backend: &gateway {service: {name: gateway, port: {name: http}}}}
          - {path: /web, pathType: Prefix, backend: *gateway}
          - {path: /observe, pathType: Exact, backend: *gateway}
          - {path: /, pathType: Exact, backend: *gateway}
          # Some controllers refuse a dot in a path of the other types.
          - {path: /openapi.json, pathType: ImplementationSpecific, backend: *gateway}
