tosca_definitions_version: tosca_simple_yaml_1_2

description: A VNF that answers HTTP requests. Each flavour substitutes its one node.

imports:
  - etsi_nfv_sol001_common_types.yaml
  - etsi_nfv_sol001_vnfd_types.yaml
  - types.yaml
  - small.yaml
  - large.yaml

topology_template:
  inputs:
    selected_flavour:
      type: string
      default: small

  node_templates:
    VNF:
      type: greeter.VNF
      properties:
        descriptor_id: 7c1f3a52-9d4e-4b86-a0c7-5e2b8f6d1a93
        descriptor_version: "1.0"
        provider: Tutti
        product_name: Greeter
        software_version: "1.0"
        vnfm_info: [etsivnfm:v2.6.1]
        flavour_id: { get_input: selected_flavour }
        flavour_description: The flavour that the caller chooses.
