# One of each node that providers serve. A VNF's nodes take their types and defaults from these.
tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  tutti.nodes.Vnfc:
    derived_from: tutti.nodes.Cloud.Compute
    attributes:
      machine_id: { type: string }
topology_template:
  node_templates:
    machine:
      type: tutti.nodes.Vnfc
      requirements:
        - local_storage:
            node: volume
            relationship: { type: AttachesTo, properties: { location: /mnt } }
    volume:
      type: BlockStorage
    network:
      type: tosca.nodes.network.Network
    port:
      type: tosca.nodes.network.Port
      requirements: [binding: machine, link: network]
