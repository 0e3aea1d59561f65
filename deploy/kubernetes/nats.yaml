apiVersion: v1
kind: Service
metadata: {name: nats}
spec:
  clusterIP: None
  # The servers must find each other before any is ready.
  publishNotReadyAddresses: true
  selector: {app: tutti-nats}
  ports:
    - {name: clients, port: 4222}
    - {name: routes, port: 6222}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: nats}
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  # Lets a restarted server catch up before the next is stopped.
  minReadySeconds: 30
  selector: {matchLabels: {app: tutti-nats}}
  template:
    metadata: {labels: {app: tutti-nats}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: tutti-nats}}}
      containers:
        - name: nats
          image: tutti
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          # The servers' files differ only in the name, so all use those of the first.
          command: [nats-server, --config, tls/nats.conf, --server_name, $(POD)]
          workingDir: /nats
          env:
            - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          readinessProbe: {tcpSocket: {port: 4222}}
          volumeMounts:
            - {name: credentials, mountPath: /nats/tls, readOnly: true}
            - {name: data, mountPath: /nats/data}
      volumes:
        - {name: credentials, secret: {secretName: tutti-nats, defaultMode: 0440}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: tutti-nats}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: tutti-nats}}
