tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: password
  template_version: 1.0.0

description: >
  A database and two clients. A new password reaches all three, and nothing is restarted.

relationship_types:
  password.LogsInTo:
    derived_from: tosca.relationships.DependsOn
    interfaces:
      Configure:
        inputs:
          database: { type: string, default: { get_property: [TARGET, directory] } }
          password: { type: string, default: { get_property: [TARGET, password] } }
        operations:
          add_target: scripts/client/log_in.sh
          target_changed: scripts/client/log_in.sh

node_types:
  password.Database:
    derived_from: tosca.nodes.Root
    properties:
      directory: { type: string }
      password: { type: string }
    interfaces:
      Standard:
        operations:
          create:
            implementation: scripts/database/create.sh
            inputs: &directory
              directory: { type: string, default: { get_property: [SELF, directory] } }
          configure:
            implementation: scripts/database/configure.sh
            inputs:
              password: { type: string, default: { get_property: [SELF, password] } }
          delete:
            implementation: scripts/database/delete.sh
            inputs: *directory

  password.Client:
    derived_from: tosca.nodes.Root
    requirements:
      - database:
          capability: tosca.capabilities.Node
          node: password.Database
          relationship: password.LogsInTo
    interfaces:
      Standard:
        operations:
          start: scripts/client/start.sh

topology_template:
  inputs:
    directory:
      description: The absolute path of a folder for the database, which must not exist yet.
      type: string
    password:
      type: string

  node_templates:
    database:
      type: password.Database
      properties:
        directory: { get_input: directory }
        password: { get_input: password }

    shop:
      type: password.Client
      requirements:
        - database: database

    reports:
      type: password.Client
      requirements:
        - database: database
