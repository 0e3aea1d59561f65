tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: web-tier
  template_version: 1.0.0

description: >
  One to five web servers behind HAProxy, which learns of each one that comes, moves or goes.

interface_types:
  web.Monitor:
    derived_from: tosca.interfaces.Root
    notifications:
      measured:
        outputs:
          percent: [SELF, load]

relationship_types:
  web.Balances:
    derived_from: tosca.relationships.DependsOn
    interfaces:
      Configure:
        inputs:
          port: { type: integer, default: { get_property: [SOURCE, port] } }
        operations:
          add_target: &admit
            implementation: scripts/balancer/admit.sh
            inputs:
              member_port: { type: integer, default: { get_attribute: [TARGET, port] } }
          target_changed: *admit
          remove_target: scripts/balancer/dismiss.sh

node_types:
  web.Server:
    derived_from: tosca.nodes.SoftwareComponent
    properties:
      release: { type: string }
    attributes:
      port: { type: integer }
    capabilities:
      scalable: tosca.capabilities.Scalable
    interfaces:
      Standard:
        operations:
          start:
            implementation: scripts/web/start.sh
            inputs:
              release: { type: string, default: { get_property: [SELF, release] } }
            outputs:
              port: [SELF, port]
          stop: scripts/web/stop.sh

  web.Balancer:
    derived_from: tosca.nodes.SoftwareComponent
    properties:
      port: { type: integer }
    attributes:
      load: { type: integer }
    requirements:
      - member:
          capability: tosca.capabilities.Node
          node: web.Server
          relationship: web.Balances
    interfaces:
      Standard:
        operations:
          start:
            implementation: scripts/balancer/start.sh
            inputs:
              port: { type: integer, default: { get_property: [SELF, port] } }
          stop: scripts/balancer/stop.sh
      Monitor:
        type: web.Monitor

topology_template:
  inputs:
    port:
      description: The balancer's port on 127.0.0.1.
      type: integer
      default: 8080
    release:
      description: The page to serve, from app/releases.
      type: string
      default: blue

  node_templates:
    server:
      type: tosca.nodes.Compute

    web:
      type: web.Server
      properties:
        release: { get_input: release }
      capabilities:
        scalable:
          properties: { min_instances: 1, default_instances: 2, max_instances: 5 }
      requirements:
        - host: server

    balancer:
      type: web.Balancer
      properties:
        port: { get_input: port }
      requirements:
        - host: server
        - member: web

  policies:
    - elastic:
        type: tosca.policies.Scaling
        targets: [web]
        triggers:
          busy:
            event: Monitor.measured
            target_filter: { node: balancer }
            condition:
              - load: [{ greater_than: 80 }]
            action:
              - delegate: scale_out
          idle:
            event: Monitor.measured
            target_filter: { node: balancer }
            condition:
              - load: [{ less_than: 20 }]
            action:
              - delegate: scale_in

  outputs:
    url:
      value: { concat: ["http://127.0.0.1:", { get_input: port }, "/"] }
