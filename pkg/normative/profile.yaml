# The normative types of the TOSCA Simple Profile (1.3 sections 5 and 8.5).
# One set serves 1.0 to 1.3. Where the versions differ, or a section's table
# differs from its definition, the reading that admits more templates is taken.
tosca_definitions_version: tosca_simple_yaml_1_3

data_types:
  tosca.datatypes.Root: {}
  tosca.datatypes.json:
    description: Text in JSON.
    derived_from: string
  tosca.datatypes.xml:
    description: Text in XML.
    derived_from: string
  tosca.datatypes.Credential:
    description: What it takes to log in to something.
    derived_from: tosca.datatypes.Root
    properties:
      protocol: { type: string, required: false }
      token_type: { type: string, default: password, metadata: { sensitive: false } }
      token: { type: string, metadata: { sensitive: true } }
      keys: { type: map, entry_schema: string, required: false, metadata: { sensitive: true } }
      user: { type: string, required: false }
  tosca.datatypes.TimeInterval:
    description: The time between two instants.
    derived_from: tosca.datatypes.Root
    properties:
      start_time: { type: timestamp }
      end_time: { type: timestamp }
  tosca.datatypes.network.NetworkInfo:
    description: A network, and a node's addresses on it.
    derived_from: tosca.datatypes.Root
    properties:
      network_name: { type: string, required: false }
      network_id: { type: string, required: false }
      addresses: { type: list, entry_schema: string, required: false }
  tosca.datatypes.network.PortInfo:
    description: A network interface of a node.
    derived_from: tosca.datatypes.Root
    properties:
      port_name: { type: string, required: false }
      port_id: { type: string, required: false }
      network_id: { type: string, required: false }
      mac_address: { type: string, required: false }
      addresses: { type: list, entry_schema: string, required: false }
  tosca.datatypes.network.PortDef:
    description: A port number.
    derived_from: integer
    constraints: [in_range: [1, 65535]]
  tosca.datatypes.network.PortSpec:
    description: The ports at the two ends of a connection.
    derived_from: tosca.datatypes.Root
    properties:
      protocol: { type: string, default: tcp, constraints: [valid_values: [udp, tcp, igmp]] }
      source: { type: PortDef, required: false }
      source_range: { type: range, required: false, constraints: [in_range: [1, 65535]] }
      target: { type: PortDef, required: false }
      target_range: { type: range, required: false, constraints: [in_range: [1, 65535]] }

artifact_types:
  tosca.artifacts.Root: {}
  tosca.artifacts.File:
    description: A file with no further meaning.
    derived_from: Root
  tosca.artifacts.Deployment:
    description: Something that is installed.
    derived_from: Root
  tosca.artifacts.Deployment.Image:
    description: What a machine or container starts from.
    derived_from: Deployment
  tosca.artifacts.Deployment.Image.VM:
    description: The disk of a virtual machine.
    derived_from: Deployment.Image
  tosca.artifacts.Implementation:
    description: Something that is run to carry out an operation.
    derived_from: Root
  tosca.artifacts.Implementation.Bash:
    description: A shell script.
    derived_from: Implementation
    mime_type: application/x-sh
    file_ext: [sh]
  tosca.artifacts.Implementation.Python:
    description: A Python program.
    derived_from: Implementation
    mime_type: application/x-python
    file_ext: [py]
  tosca.artifacts.template:
    description: Text with blanks to fill in.
    derived_from: Root

capability_types:
  tosca.capabilities.Root: {}
  tosca.capabilities.Node:
    description: Being a node, which others can depend on.
    derived_from: Root
  # 1.0 has these properties here; later versions move them down to Compute.
  tosca.capabilities.Container:
    description: Hosting other nodes.
    derived_from: Root
    properties:
      num_cpus: { type: integer, required: false, constraints: [greater_or_equal: 1] }
      cpu_frequency: { type: scalar-unit.frequency, required: false, constraints: [greater_or_equal: 0.1 GHz] }
      disk_size: { type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB] }
      mem_size: { type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB] }
  tosca.capabilities.Compute:
    description: Lending processors, memory and disk to hosted nodes.
    derived_from: Container
    properties:
      name: { type: string, required: false }
  tosca.capabilities.Network:
    description: Giving access to a network.
    derived_from: Root
    properties:
      name: { type: string, required: false }
  tosca.capabilities.Storage:
    description: Keeping data.
    derived_from: Root
    properties:
      name: { type: string, required: false }
  tosca.capabilities.Endpoint:
    description: Taking connections over a network.
    derived_from: Root
    properties:
      protocol: { type: string, default: tcp }
      port: { type: PortDef, required: false }
      secure: { type: boolean, required: false, default: false }
      url_path: { type: string, required: false }
      port_name: { type: string, required: false }
      network_name: { type: string, required: false, default: PRIVATE }
      initiator: { type: string, required: false, default: source, constraints: [valid_values: [source, target, peer]] }
      ports: { type: map, entry_schema: PortSpec, required: false, constraints: [min_length: 1] }
    attributes:
      ip_address: { type: string }
  tosca.capabilities.Endpoint.Public:
    description: An endpoint that the internet can reach.
    derived_from: Endpoint
    properties:
      network_name: { default: PUBLIC, constraints: [equal: PUBLIC] }
      floating: { type: boolean, default: false, status: experimental }
      dns_name: { type: string, required: false, status: experimental }
  tosca.capabilities.Endpoint.Admin:
    description: A secured endpoint for administrators.
    derived_from: Endpoint
    properties:
      secure: { default: true, constraints: [equal: true] }
  tosca.capabilities.Endpoint.Database:
    description: An endpoint for a database's clients.
    derived_from: Endpoint
  tosca.capabilities.Attachment:
    description: Being attached to a machine, as a volume is.
    derived_from: Root
  tosca.capabilities.OperatingSystem:
    description: Running an operating system.
    derived_from: Root
    properties:
      architecture: { type: string, required: false }
      type: { type: string, required: false }
      distribution: { type: string, required: false }
      version: { type: version, required: false }
  tosca.capabilities.Scalable:
    description: Having a varying number of instances.
    derived_from: Root
    properties:
      min_instances: { type: integer, default: 1 }
      max_instances: { type: integer, default: 1 }
      default_instances: { type: integer, required: false }
  tosca.capabilities.network.Bindable:
    description: Having ports bound to it.
    derived_from: Node
  tosca.capabilities.network.Linkable:
    description: Having ports linked to it.
    derived_from: Node

interface_types:
  tosca.interfaces.Root: {}
  tosca.interfaces.node.lifecycle.Standard:
    description: The life of a node.
    derived_from: Root
    operations: { create: {}, configure: {}, start: {}, stop: {}, delete: {} }
  tosca.interfaces.relationship.Configure:
    description: The life of a relationship.
    derived_from: Root
    operations:
      pre_configure_source: {}
      pre_configure_target: {}
      post_configure_source: {}
      post_configure_target: {}
      add_target: {}
      add_source: {}
      target_changed: {}
      remove_target: {}
      remove_source: {}

relationship_types:
  tosca.relationships.Root:
    attributes:
      tosca_id: { type: string }
      tosca_name: { type: string }
      state: { type: string }
    interfaces:
      Configure: { type: Configure }
  tosca.relationships.DependsOn:
    description: The source needs the target.
    derived_from: Root
    valid_target_types: [Node]
  tosca.relationships.HostedOn:
    description: The source runs on or in the target.
    derived_from: Root
    valid_target_types: [Container]
  tosca.relationships.ConnectsTo:
    description: The source opens connections to the target.
    derived_from: Root
    valid_target_types: [Endpoint]
    properties:
      credential: { type: Credential, required: false }
  tosca.relationships.AttachesTo:
    description: The source mounts the target.
    derived_from: Root
    valid_target_types: [Attachment]
    properties:
      location: { type: string, constraints: [min_length: 1] }
      device: { type: string, required: false }
    attributes:
      device: { type: string }
  tosca.relationships.RoutesTo:
    description: The source passes traffic on to the target.
    derived_from: ConnectsTo
  tosca.relationships.network.LinksTo:
    description: The source is a port on the target network.
    derived_from: DependsOn
    valid_target_types: [Linkable]
  tosca.relationships.network.BindsTo:
    description: The source is a port of the target machine.
    derived_from: DependsOn
    valid_target_types: [Bindable]

# Each host requirement asks for Container, as in 1.0. The Compute capability
# that later versions ask for derives from it.
node_types:
  tosca.nodes.Root:
    attributes:
      tosca_id: { type: string }
      tosca_name: { type: string }
      state: { type: string }
    capabilities:
      feature: Node
    requirements:
      - dependency: { capability: Node, node: Root, relationship: DependsOn, occurrences: [0, UNBOUNDED] }
    interfaces:
      Standard: { type: Standard }
  tosca.nodes.Abstract.Compute:
    description: Processing power of any kind.
    derived_from: Root
    capabilities:
      host: Compute
  tosca.nodes.Compute:
    description: A real or virtual machine.
    derived_from: Abstract.Compute
    attributes:
      private_address: { type: string }
      public_address: { type: string }
      networks: { type: map, entry_schema: NetworkInfo }
      ports: { type: map, entry_schema: PortInfo }
    capabilities:
      host: { valid_source_types: [SoftwareComponent] }
      endpoint: Endpoint.Admin
      os: OperatingSystem
      scalable: Scalable
      binding: Bindable
    requirements:
      - local_storage: { capability: Attachment, node: BlockStorage, relationship: AttachesTo, occurrences: [0, UNBOUNDED] }
  tosca.nodes.SoftwareComponent:
    description: Software that is installed on a machine.
    derived_from: Root
    properties:
      component_version: { type: version, required: false }
      admin_credential: { type: Credential, required: false }
    requirements:
      - host: { capability: Container, node: Compute, relationship: HostedOn }
  tosca.nodes.WebServer:
    description: Software that serves web applications.
    derived_from: SoftwareComponent
    capabilities:
      data_endpoint: Endpoint
      admin_endpoint: Endpoint.Admin
      host: { type: Compute, valid_source_types: [WebApplication] }
  tosca.nodes.WebApplication:
    description: An application that a web server runs.
    derived_from: Root
    properties:
      context_root: { type: string, required: false }
    capabilities:
      app_endpoint: Endpoint
    requirements:
      - host: { capability: Container, node: WebServer, relationship: HostedOn }
  tosca.nodes.DBMS:
    description: Software that serves databases.
    derived_from: SoftwareComponent
    properties:
      root_password: { type: string, required: false }
      port: { type: integer, required: false }
    capabilities:
      host: { type: Compute, valid_source_types: [Database] }
  # The standard's own use cases leave the name out.
  tosca.nodes.Database:
    description: One database of a DBMS.
    derived_from: Root
    properties:
      name: { type: string, required: false }
      port: { type: integer, required: false }
      user: { type: string, required: false }
      password: { type: string, required: false }
    capabilities:
      database_endpoint: Endpoint.Database
    requirements:
      - host: { capability: Container, node: DBMS, relationship: HostedOn }
  # 1.0 has no such parent, and its block storage has no name.
  tosca.nodes.Abstract.Storage:
    description: Storage of any kind.
    derived_from: Root
    properties:
      name: { type: string, required: false }
      size: { type: scalar-unit.size, default: 0 MB, constraints: [greater_or_equal: 0 MB] }
  tosca.nodes.Storage.ObjectStorage:
    description: A store of named objects.
    derived_from: Abstract.Storage
    properties:
      name: { required: true }
      maxsize: { type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 GB] }
    capabilities:
      storage_endpoint: Endpoint
  tosca.nodes.Storage.BlockStorage:
    description: A volume that a machine can mount.
    derived_from: Abstract.Storage
    properties:
      volume_id: { type: string, required: false }
      snapshot_id: { type: string, required: false }
    capabilities:
      attachment: Attachment
  tosca.nodes.Container.Runtime:
    description: Software that runs containers. It may be a service with no host of its own.
    derived_from: SoftwareComponent
    capabilities:
      host: { type: Compute, valid_source_types: [Container.Application] }
      scalable: Scalable
    requirements:
      - host: { occurrences: [0, 1] }
  tosca.nodes.Container.Application:
    description: A container.
    derived_from: Root
    requirements:
      - host: { capability: Container, node: Container.Runtime, relationship: HostedOn }
      - storage: { capability: Storage, occurrences: [0, 1] }
      - network: { capability: Endpoint, occurrences: [0, 1] }
  tosca.nodes.LoadBalancer:
    description: Spreads clients over the instances of an application.
    derived_from: Root
    properties:
      algorithm: { type: string, required: false, status: experimental }
    capabilities:
      client: { type: Endpoint.Public, occurrences: [0, UNBOUNDED] }
    requirements:
      - application: { capability: Endpoint, relationship: RoutesTo, occurrences: [0, UNBOUNDED] }
  tosca.nodes.network.Network:
    description: A logical network.
    derived_from: Root
    properties:
      ip_version: { type: integer, required: false, default: 4, constraints: [valid_values: [4, 6]] }
      cidr: { type: string, required: false }
      start_ip: { type: string, required: false }
      end_ip: { type: string, required: false }
      gateway_ip: { type: string, required: false }
      network_name: { type: string, required: false }
      network_id: { type: string, required: false }
      segmentation_id: { type: string, required: false }
      network_type: { type: string, required: false }
      physical_network: { type: string, required: false }
      dhcp_enabled: { type: boolean, required: false, default: true }
    attributes:
      segmentation_id: { type: string }
    capabilities:
      link: Linkable
  tosca.nodes.network.Port:
    description: Joins a machine to a network.
    derived_from: Root
    properties:
      ip_address: { type: string, required: false }
      order: { type: integer, default: 0, constraints: [greater_or_equal: 0] }
      is_default: { type: boolean, required: false, default: false }
      ip_range_start: { type: string, required: false }
      ip_range_end: { type: string, required: false }
    attributes:
      ip_address: { type: string }
    requirements:
      - link: { capability: Linkable, relationship: LinksTo }
      - binding: { capability: Bindable, relationship: BindsTo }

group_types:
  tosca.groups.Root:
    interfaces:
      Standard: { type: Standard }

policy_types:
  tosca.policies.Root: {}
  tosca.policies.Placement:
    description: Where nodes go.
    derived_from: Root
  tosca.policies.Scaling:
    description: How many instances nodes have.
    derived_from: Root
  tosca.policies.Update:
    description: How nodes are changed.
    derived_from: Root
  tosca.policies.Performance:
    description: How well nodes must perform.
    derived_from: Root
