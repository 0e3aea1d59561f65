apiVersion: v1
kind: Service
metadata: {name: tutti}
spec:
  selector: {app: tutti}
  ports:
    - {name: api, port: 7440}
    - {name: https, port: 7480}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tutti}
spec:
  replicas: 3
  selector: {matchLabels: {app: tutti}}
  template:
    metadata: {labels: {app: tutti}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: tutti}}}
      containers:
        - name: orchestrator
          image: tutti
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          args:
            - serve
            - --nats=tls://nats-0.nats:4222,tls://nats-1.nats:4222,tls://nats-2.nats:4222
            - --key-file=/etc/tutti/store.key
            # For agents outside the cluster, give the address of a TCP load balancer.
            - --advertise=tutti:7440
          livenessProbe: {httpGet: {scheme: HTTPS, port: 7480, path: /healthz}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {scheme: HTTPS, port: 7480, path: /readyz}, periodSeconds: 2}
          # Gives the Service time to stop sending connections here.
          lifecycle: {preStop: {sleep: {seconds: 3}}}
          volumeMounts:
            - {name: key, mountPath: /etc/tutti, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: key, secret: {secretName: tutti-key, defaultMode: 0440}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: tutti}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: tutti}}
