tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: peers
  template_version: 1.0.0

description: >
  Two nodes that connect to each other. Each needs the other's address before it starts.

relationship_types:
  peers.Greets:
    derived_from: tosca.relationships.DependsOn
    state_wait:
      - { node: source, reaches: created, wait_other: created }
    interfaces:
      Configure:
        operations:
          add_target:
            implementation: scripts/greet.sh
            inputs:
              mailbox: { type: string, default: { get_attribute: [TARGET, mailbox] } }

node_types:
  peers.Peer:
    derived_from: tosca.nodes.SoftwareComponent
    attributes:
      mailbox:
        type: string
    requirements:
      - peer:
          capability: tosca.capabilities.Node
          relationship: peers.Greets
    interfaces:
      Standard:
        operations:
          create:
            implementation: scripts/create.sh
            outputs:
              mailbox: [SELF, mailbox]
          configure: scripts/configure.sh
          start: scripts/start.sh
          delete:
            implementation: scripts/delete.sh
            inputs:
              mailbox: { type: string, required: false, default: { get_attribute: [SELF, mailbox] } }

topology_template:
  node_templates:
    server:
      type: tosca.nodes.Compute

    east:
      type: peers.Peer
      requirements:
        - host: server
        - peer: west
      interfaces:
        Standard:
          operations:
            configure:
              inputs:
                other: { get_attribute: [west, mailbox] }

    west:
      type: peers.Peer
      requirements:
        - host: server
        - peer: east
      interfaces:
        Standard:
          operations:
            configure:
              inputs:
                other: { get_attribute: [east, mailbox] }

  outputs:
    east:
      value: { get_attribute: [east, mailbox] }
    west:
      value: { get_attribute: [west, mailbox] }
