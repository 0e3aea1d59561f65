tosca_definitions_version: tosca_simple_yaml_1_3

description: A store whose note outlives the loss of either folder.

imports: [../types.yaml]

topology_template:
  substitution_mappings:
    node_type: shelf.Store
    substitution_filter:
      properties:
        - safety: { equal: mirrored }
    properties:
      directory: [directory]
    attributes:
      path: [note]

  inputs:
    directory: { type: string }

  node_templates:
    primary:
      type: shelf.Folder
      properties: { directory: { get_input: directory }, label: primary }

    mirror:
      type: shelf.Folder
      properties: { directory: { get_input: directory }, label: mirror }
      requirements:
        - dependency: primary
      interfaces:
        Standard:
          operations:
            start:
              implementation: ../scripts/mirror.sh
              inputs:
                original: { get_attribute: [primary, note] }
                copy: { get_attribute: [SELF, note] }

  outputs:
    note: { value: { get_attribute: [primary, note] } }
