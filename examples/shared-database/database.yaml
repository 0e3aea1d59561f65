tosca_definitions_version: tosca_simple_yaml_1_3

description: A database that up to five other deployments may use.

imports:
  - types.yaml

topology_template:
  inputs:
    directory:
      description: Where the database's folder is made, as an absolute path.
      type: string
      default: /tmp

  node_templates:
    database:
      type: shared.Database
      capabilities:
        tables:
          directives: [external]
      interfaces:
        Standard:
          operations:
            create:
              implementation: scripts/create.sh
              inputs:
                directory: { get_input: directory }
              outputs:
                path: [SELF, path]
            delete:
              implementation: scripts/delete.sh
              inputs:
                path: { get_attribute: [SELF, path] }

  outputs:
    path:
      description: The folder with the tables.
      value: { get_attribute: [database, path] }
