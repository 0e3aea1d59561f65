tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: healing
  template_version: 1.0.0

description: >
  A clock on a host that may be lost, and a signpost elsewhere that says where the clock is.

relationship_types:
  healing.PointsTo:
    derived_from: tosca.relationships.DependsOn
    interfaces:
      Configure:
        inputs:
          sign: { type: string, default: { get_property: [SOURCE, file] } }
        operations:
          add_target:
            implementation: scripts/signpost/point.sh
            inputs:
              place: { type: string, default: { get_attribute: [TARGET, place] } }
          remove_target: scripts/signpost/clear.sh

node_types:
  healing.Clock:
    derived_from: tosca.nodes.SoftwareComponent
    attributes:
      place:
        description: The file that it writes the time to, as HOST:PATH.
        type: string
    interfaces:
      Standard:
        operations:
          start:
            implementation: scripts/clock/start.sh
            outputs:
              place: [SELF, place]
          stop: scripts/clock/stop.sh

  healing.Signpost:
    derived_from: tosca.nodes.Root
    properties:
      file: { type: string }
    requirements:
      - clock:
          capability: tosca.capabilities.Node
          node: healing.Clock
          relationship: healing.PointsTo

topology_template:
  inputs:
    sign:
      description: The absolute path of the signpost's file.
      type: string

  node_templates:
    server:
      type: tosca.nodes.Compute

    clock:
      type: healing.Clock
      requirements:
        - host: server

    signpost:
      type: healing.Signpost
      properties:
        file: { get_input: sign }
      requirements:
        - clock: clock

  outputs:
    clock:
      value: { get_attribute: [clock, place] }
