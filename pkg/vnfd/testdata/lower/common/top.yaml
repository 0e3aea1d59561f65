tosca_definitions_version: tosca_simple_yaml_1_2
imports: [etsi_nfv_sol001_vnfd_types.yaml, types.yaml, flavour.yaml]
topology_template:
  inputs:
    selected_flavour: { type: string }
  node_templates:
    VNF:
      type: Shop
      properties:
        flavour_id: { get_input: selected_flavour }
        product_name: Corner shop
