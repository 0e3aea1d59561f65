# The types that Tutti's Docker runner makes real.
tosca_definitions_version: tosca_simple_yaml_1_3

data_types:
  tutti.datatypes.Docker.Port:
    description: A container's port, published on the engine's host.
    derived_from: tosca.datatypes.Root
    properties:
      target: { type: integer, constraints: [in_range: [1, 65535]] }
      published: { type: integer, required: false, constraints: [in_range: [1, 65535]] }
      address: { type: string, default: 127.0.0.1 }
      protocol: { type: string, default: tcp, constraints: [valid_values: [tcp, udp]] }

capability_types:
  tutti.capabilities.Docker.Engine:
    description: Keeping networks and volumes.
    derived_from: tosca.capabilities.Container

relationship_types:
  tutti.relationships.Docker.Mounts:
    description: The source container mounts the target volume.
    derived_from: tosca.relationships.AttachesTo
    properties:
      read_only: { type: boolean, default: false }

node_types:
  tutti.nodes.Docker.Runtime:
    description: A Docker engine.
    derived_from: tosca.nodes.Container.Runtime
    properties:
      runtime_name: { type: string, default: local, constraints: [min_length: 1] }
    attributes:
      engine_version: { type: string }
    capabilities:
      engine:
        type: tutti.capabilities.Docker.Engine
        valid_source_types: [tutti.nodes.Docker.Network, tutti.nodes.Docker.Volume]
  tutti.nodes.Docker.Container:
    description: A Docker container.
    derived_from: tosca.nodes.Container.Application
    properties:
      image: { type: string, required: false, constraints: [min_length: 1] }
      dockerfile: { type: string, required: false }
      build_arguments: { type: map, required: false }
      entrypoint: { type: list, entry_schema: string, required: false }
      command: { type: list, entry_schema: string, required: false }
      environment: { type: map, required: false }
      ports: { type: map, entry_schema: tutti.datatypes.Docker.Port, required: false }
      restart: { type: string, required: false, constraints: [valid_values: [on-failure, unless-stopped, always]] }
      init: { type: boolean, default: true }
    attributes:
      container_id: { type: string }
      private_address: { type: string }
      published_ports: { type: map, entry_schema: integer }
    capabilities:
      host: tosca.capabilities.Compute
      endpoint: tosca.capabilities.Endpoint
    requirements:
      - network: { node: tutti.nodes.Docker.Network, occurrences: [0, UNBOUNDED] }
      - volume:
          capability: tosca.capabilities.Attachment
          node: tutti.nodes.Docker.Volume
          relationship: tutti.relationships.Docker.Mounts
          occurrences: [0, UNBOUNDED]
  tutti.nodes.Docker.Network:
    description: A bridge network, on which containers find each other by name.
    derived_from: tosca.nodes.network.Network
    properties:
      internal: { type: boolean, default: false }
    attributes:
      network_id: { type: string }
      network_name: { type: string }
      cidr: { type: string }
      gateway_ip: { type: string }
    capabilities:
      endpoint: tosca.capabilities.Endpoint
    requirements:
      - host: { capability: tutti.capabilities.Docker.Engine, relationship: tosca.relationships.HostedOn }
  tutti.nodes.Docker.Volume:
    description: A volume that containers mount.
    derived_from: tosca.nodes.Storage.BlockStorage
    attributes:
      volume_id: { type: string }
    requirements:
      - host: { capability: tutti.capabilities.Docker.Engine, relationship: tosca.relationships.HostedOn }
