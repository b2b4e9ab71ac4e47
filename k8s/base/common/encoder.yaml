# What bubblewrap needs, and no capability. docs/sandbox.md gives the reason for each line.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      hostUsers: false
      securityContext:
        seccompProfile: {type: Localhost, localhostProfile: lfbench/encoder.json}
      containers:
        - name: main
          securityContext:
            procMount: Unmasked
            appArmorProfile: {type: Unconfined}
