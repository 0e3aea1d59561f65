# Three NATS servers and three orchestrators on one machine: see docs/clusters.md.
#
#   TUTTI_CLUSTER        the absolute path of the folder that `tutti cluster init` wrote
#   TUTTI_USER           UID:GID of that folder's owner
#   TUTTI_IMAGE          the image that `make image` built
#   TUTTI_BIND           the address on which ports are published
#   TUTTI_PORT_N         the API port of orchestrator N; 0 takes any
#   TUTTI_HTTPS_PORT_N   its HTTPS port
#   TUTTI_ADVERTISE      the addresses at which agents reach the orchestrators
version: "3.7"

x-member: &member
  image: ${TUTTI_IMAGE:-tutti:local}
  user: ${TUTTI_USER:-65532:65532}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s

x-nats: &nats
  <<: *member
  entrypoint: [nats-server, --config, nats.conf]
  working_dir: /nats

x-orchestrator: &orchestrator
  <<: *member
  command:
    - serve
    - --nats=tls://nats-1:4222,tls://nats-2:4222,tls://nats-3:4222
    - --key-file=/etc/tutti/store.key
    - --advertise=${TUTTI_ADVERTISE:-orchestrator-1:7440,orchestrator-2:7440,orchestrator-3:7440}
  tmpfs: ["/tmp:mode=1777"]
  volumes:
    - type: bind
      source: ${TUTTI_CLUSTER:?set it to the folder that tutti cluster init wrote}/store.key
      target: /etc/tutti/store.key
      read_only: true
    - type: bind
      source: ${TUTTI_CLUSTER}/admin.token
      target: /etc/tutti/admin.token
      read_only: true

services:
  nats-1:
    <<: *nats
    volumes: ["${TUTTI_CLUSTER}/nats-1:/nats"]

  nats-2:
    <<: *nats
    volumes: ["${TUTTI_CLUSTER}/nats-2:/nats"]

  nats-3:
    <<: *nats
    volumes: ["${TUTTI_CLUSTER}/nats-3:/nats"]

  orchestrator-1:
    <<: *orchestrator
    ports:
      - "${TUTTI_BIND:-127.0.0.1}:${TUTTI_PORT_1:-7440}:7440"
      - "${TUTTI_BIND:-127.0.0.1}:${TUTTI_HTTPS_PORT_1:-7480}:7480"

  orchestrator-2:
    <<: *orchestrator
    ports:
      - "${TUTTI_BIND:-127.0.0.1}:${TUTTI_PORT_2:-7450}:7440"
      - "${TUTTI_BIND:-127.0.0.1}:${TUTTI_HTTPS_PORT_2:-7481}:7480"

  orchestrator-3:
    <<: *orchestrator
    ports:
      - "${TUTTI_BIND:-127.0.0.1}:${TUTTI_PORT_3:-7460}:7440"
      - "${TUTTI_BIND:-127.0.0.1}:${TUTTI_HTTPS_PORT_3:-7482}:7480"
