tosca_definitions_version: tosca_2_0

profile: org.example.registry:1.0

description: >
  TOSCA 2.0 has no built-in types. Tutti knows a lifecycle by the names of its operations.

interface_types:
  Lifecycle:
    operations:
      create: {}
      delete: {}

capability_types:
  Names: {}

relationship_types:
  ListedIn: {}

node_types:
  Zone:
    attributes:
      file:
        type: string
    capabilities:
      names: Names
    interfaces:
      Lifecycle:
        type: Lifecycle

  Record:
    requirements:
      - zone:
          capability: Names
          relationship: ListedIn
          count_range: [1, 1]
    interfaces:
      Lifecycle:
        type: Lifecycle
