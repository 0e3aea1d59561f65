tosca_definitions_version: tosca_simple_yaml_1_3

description: A writer that needs a store, and does not care what it is made of.

imports: [types.yaml, stores/single.yaml, stores/mirrored.yaml]

topology_template:
  inputs:
    safety: { type: string, default: single, description: Either single or mirrored. }
    text: { type: string, default: Buy more tea. }
    directory: { type: string, default: /tmp }

  node_templates:
    store:
      type: shelf.Store
      directives: [substitute]
      properties:
        safety: { get_input: safety }
        directory: { get_input: directory }

    writer:
      type: tosca.nodes.Root
      requirements:
        - dependency: store
      interfaces:
        Standard:
          operations:
            start:
              implementation: scripts/write.sh
              inputs:
                text: { get_input: text }
                path: { get_attribute: [store, path] }

  outputs:
    note:
      description: The file that holds the note.
      value: { get_attribute: [store, path] }
