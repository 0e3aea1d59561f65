tosca_definitions_version: tosca_simple_yaml_1_3

description: A container with no Compute under it, configured by scripts that run inside it.

node_types:
  example.Notice:
    description: A line of text, pinned up in a container.
    derived_from: tosca.nodes.Root
    properties:
      text: { type: string }
    attributes:
      posted: { type: string }
    requirements:
      - host: { capability: Compute, node: Docker.Container, relationship: HostedOn }
    interfaces:
      Standard:
        operations:
          create:
            implementation: scripts/post.sh
            inputs:
              text: { type: string, default: { get_property: [SELF, text] } }
            outputs:
              posted: [SELF, posted]
          delete: scripts/take_down.sh

topology_template:
  inputs:
    base_image:
      description: Any image that has bash and coreutils.
      type: string
    text:
      type: string
      default: Hello from inside

  node_templates:
    engine:
      type: Docker.Runtime

    shelf:
      type: Docker.Volume
      requirements:
        - host: engine

    board:
      type: Docker.Container
      properties:
        image: { get_input: base_image }
        command: [sleep, infinity]
      requirements:
        - host: engine
        - volume:
            node: shelf
            relationship: { type: Docker.Mounts, properties: { location: /srv } }
      interfaces:
        Standard:
          operations:
            configure: scripts/configure.sh

    notice:
      type: example.Notice
      properties:
        text: { get_input: text }
      requirements:
        - host: board

  outputs:
    container: { value: { get_attribute: [board, container_id] } }
    address: { value: { get_attribute: [board, private_address] } }
    posted: { value: { get_attribute: [notice, posted] } }
