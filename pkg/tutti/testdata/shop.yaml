tosca_definitions_version: tosca_simple_yaml_1_3

topology_template:
  inputs:
    cpus:
      type: integer
  node_templates:
    small:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: { num_cpus: 1 }
    large:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: { num_cpus: { get_input: cpus } }
    shop:
      type: tosca.nodes.SoftwareComponent
      requirements:
        - host:
            node_filter:
              capabilities:
                - host:
                    properties:
                      - num_cpus: { greater_or_equal: 4 }
