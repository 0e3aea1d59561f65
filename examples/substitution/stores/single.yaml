tosca_definitions_version: tosca_simple_yaml_1_3

description: A store that is one folder.

imports: [../types.yaml]

topology_template:
  substitution_mappings:
    node_type: shelf.Store
    substitution_filter:
      properties:
        - safety: { equal: single }
    properties:
      directory: [directory]
    attributes:
      path: [note]

  inputs:
    directory: { type: string }

  node_templates:
    folder:
      type: shelf.Folder
      properties: { directory: { get_input: directory }, label: only }

  outputs:
    note: { value: { get_attribute: [folder, note] } }
