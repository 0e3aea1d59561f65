tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: dangling
  template_version: 1.0.0

description: >
  Some letters and a trunk each need a shelf. None of them says which.

capability_types:
  storeroom.Space:
    derived_from: tosca.capabilities.Node

node_types:
  storeroom.Shelf:
    description: A folder with room for two items.
    derived_from: tosca.nodes.Root
    properties:
      size:
        type: string
        constraints:
          - valid_values: [small, large]
    attributes:
      path:
        type: string
    capabilities:
      space:
        type: storeroom.Space
        occurrences: [0, 2]
    interfaces:
      Standard:
        operations:
          create:
            implementation: scripts/put-up.sh
            inputs:
              directory: { type: string, default: { get_input: directory } }
            outputs:
              path: [SELF, path]
          delete:
            implementation: scripts/take-down.sh
            inputs:
              path: { type: string, required: false, default: { get_attribute: [SELF, path] } }

  storeroom.Item:
    description: A file on whichever shelf it is given.
    derived_from: tosca.nodes.Root
    requirements:
      - shelf:
          capability: storeroom.Space
          relationship: tosca.relationships.DependsOn
    interfaces:
      Standard:
        inputs:
          shelf: { type: string, default: { get_attribute: [SELF, shelf, path] } }
        operations:
          create: scripts/store.sh
          delete: scripts/fetch.sh

topology_template:
  inputs:
    letters:
      description: How many letters there are.
      type: integer
      default: 3
    cupboard_size:
      type: string
      default: large
    directory:
      description: Where the shelves are made, as an absolute path.
      type: string
      default: /tmp

  node_templates:
    cupboard:
      type: storeroom.Shelf
      properties:
        size: { get_input: cupboard_size }

    drawer:
      type: storeroom.Shelf
      properties:
        size: small

    letter:
      type: storeroom.Item
      occurrences: [0, UNBOUNDED]
      instance_count: { get_input: letters }

    trunk:
      type: storeroom.Item
      requirements:
        - shelf:
            node_filter:
              properties:
                - size: { equal: large }

  outputs:
    cupboard:
      value: { get_attribute: [cupboard, path] }
    drawer:
      value: { get_attribute: [drawer, path] }
