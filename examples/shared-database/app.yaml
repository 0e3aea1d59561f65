tosca_definitions_version: tosca_simple_yaml_1_3

description: An app that keeps a table in a database of another deployment.

imports:
  - types.yaml

topology_template:
  inputs:
    table:
      type: string
      constraints:
        - pattern: '[a-z0-9]+'

  node_templates:
    app:
      type: shared.App
      requirements:
        - database:
            directives: [external]
            relationship: table

  relationship_templates:
    table:
      type: shared.KeepsTableIn
      interfaces:
        Configure:
          inputs:
            path: { get_attribute: [TARGET, path] }
            table: { get_input: table }
          operations:
            add_source: scripts/add_table.sh
            remove_source: scripts/drop_table.sh
