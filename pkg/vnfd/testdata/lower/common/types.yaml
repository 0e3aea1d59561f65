tosca_definitions_version: tosca_simple_yaml_1_2
imports: [etsi_nfv_sol001_common_types.yaml, etsi_nfv_sol001_vnfd_types.yaml]
data_types:
  Settings:
    properties:
      tills: { type: integer, required: false }
node_types:
  Shop:
    derived_from: tosca.nodes.nfv.VNF
    properties:
      descriptor_id: { type: string, default: shop-1 }
      descriptor_version: { type: string, default: "1" }
      provider: { type: string, default: Tutti }
      product_name: { type: string, default: Shop }
      software_version: { type: string, default: "1" }
      vnfm_info: { type: list, entry_schema: { type: string }, default: [etsivnfm:v2.6.1] }
      flavour_id: { type: string, default: plain }
      flavour_description: { type: string, default: Plain. }
      configurable_properties: { type: Settings, required: false }
    requirements:
      - street: { capability: tosca.capabilities.nfv.VirtualLinkable }
  Unit:
    derived_from: tosca.nodes.nfv.Vdu.Compute
    properties:
      name: { type: string, default: unit }
      description: { type: string, default: A unit. }
      vdu_profile: { type: tosca.datatypes.nfv.VduProfile, default: { min_number_of_instances: 1, max_number_of_instances: 3 } }
    attributes:
      private_address: { type: string }
    capabilities:
      host: tosca.capabilities.Compute
  Point:
    derived_from: tosca.nodes.nfv.VduCp
    properties:
      layer_protocols: { type: list, entry_schema: { type: string }, default: [ipv4] }
    attributes:
      ip_address: { type: string }
