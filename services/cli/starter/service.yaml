tosca_definitions_version: tosca_simple_yaml_1_3

description: Writes a greeting to a file, and removes it at undeploy.

node_types:
  Greeting:
    derived_from: tosca.nodes.Root
    properties:
      name:
        type: string
    attributes:
      message:
        type: string
      path:
        type: string

topology_template:
  inputs:
    name:
      description: Whom to greet. Set it with `-i name=Ada`.
      type: string
      default: world

  node_templates:
    # A node without a host runs its scripts where Tutti runs.
    greeting:
      type: Greeting
      properties:
        name: { get_input: name }
      interfaces:
        Standard:
          operations:
            create:
              implementation: scripts/create.sh
              inputs:
                name: { get_property: [SELF, name] }
              outputs:
                message: [SELF, message]
                path: [SELF, path]
            delete:
              implementation: scripts/delete.sh
              inputs:
                path: { get_attribute: [SELF, path] }

  outputs:
    message:
      value: { get_attribute: [greeting, message] }
    path:
      value: { get_attribute: [greeting, path] }
