tosca_definitions_version: tosca_simple_yaml_1_3

description: What the database and its apps agree on.

capability_types:
  shared.Tables:
    derived_from: tosca.capabilities.Root

node_types:
  shared.Database:
    description: A folder with a file for each table.
    derived_from: tosca.nodes.Root
    attributes:
      path:
        type: string
    capabilities:
      tables:
        type: shared.Tables
        occurrences: [0, 5]

  shared.App:
    derived_from: tosca.nodes.Root
    requirements:
      - database:
          capability: shared.Tables
          node: shared.Database
          relationship: shared.KeepsTableIn

relationship_types:
  shared.KeepsTableIn:
    derived_from: tosca.relationships.Root
