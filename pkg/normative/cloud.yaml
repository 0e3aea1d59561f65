# The types that a provider makes real, besides the standard's Compute, Network,
# Port and BlockStorage.
tosca_definitions_version: tosca_simple_yaml_1_3

capability_types:
  tutti.capabilities.Cloud.Address:
    description: Taking traffic from outside the cloud.
    derived_from: tosca.capabilities.Node

relationship_types:
  tutti.relationships.Cloud.ForwardsTo:
    description: The source leads to the target machine, which need only exist.
    derived_from: tosca.relationships.DependsOn
    state_wait:
      - { node: source, reaches: initial, wait_other: created }

node_types:
  tutti.nodes.Cloud.Compute:
    description: A virtual machine, which may be described in a cloud's own terms.
    derived_from: tosca.nodes.Compute
    properties:
      provider: { type: string, required: false, constraints: [min_length: 1] }
      size: { type: string, required: false }
      image: { type: string, required: false }
  tutti.nodes.Cloud.Network:
    description: A network of a cloud. A filter finds the default one by is_default.
    derived_from: tosca.nodes.network.Network
    properties:
      provider: { type: string, required: false, constraints: [min_length: 1] }
      is_default: { type: boolean, required: false }
  tutti.nodes.Cloud.BlockStorage:
    description: A volume of a cloud.
    derived_from: tosca.nodes.Storage.BlockStorage
    properties:
      provider: { type: string, required: false, constraints: [min_length: 1] }
  tutti.nodes.Cloud.PublicIP:
    description: A public address. It is closed until a rule opens it.
    derived_from: tosca.nodes.Root
    properties:
      provider: { type: string, required: false, constraints: [min_length: 1] }
    attributes:
      ip_address: { type: string }
      address_id: { type: string }
    capabilities:
      address: tutti.capabilities.Cloud.Address
    requirements:
      - network: { capability: tosca.capabilities.network.Linkable, relationship: tosca.relationships.DependsOn, occurrences: [0, 1] }
  tutti.nodes.Cloud.PortForwarding:
    description: Leads a port of a public address to a port of a machine.
    derived_from: tosca.nodes.Root
    properties:
      provider: { type: string, required: false, constraints: [min_length: 1] }
      protocol: { type: string, default: tcp, constraints: [valid_values: [tcp, udp]] }
      public_port: { type: integer, constraints: [in_range: [1, 65535]] }
      private_port: { type: integer, constraints: [in_range: [1, 65535]] }
    attributes:
      public_address: { type: string }
      public_port: { type: integer }
    requirements:
      - public_ip: { capability: tutti.capabilities.Cloud.Address, relationship: tosca.relationships.DependsOn }
      - machine: { capability: tosca.capabilities.network.Bindable, node: tosca.nodes.Compute, relationship: tutti.relationships.Cloud.ForwardsTo }
  tutti.nodes.Cloud.FirewallRule:
    description: Admits traffic to ports of a public address.
    derived_from: tosca.nodes.Root
    properties:
      provider: { type: string, required: false, constraints: [min_length: 1] }
      protocol: { type: string, default: tcp, constraints: [valid_values: [tcp, udp]] }
      port: { type: integer, constraints: [in_range: [1, 65535]] }
      last_port: { type: integer, required: false, constraints: [in_range: [1, 65535]] }
      sources: { type: list, entry_schema: string, constraints: [min_length: 1] }
    requirements:
      - public_ip: { capability: tutti.capabilities.Cloud.Address, relationship: tosca.relationships.DependsOn }
