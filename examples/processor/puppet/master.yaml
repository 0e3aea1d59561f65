tosca_definitions_version: tosca_simple_yaml_1_3

description: A machine that compiles manifests, for as long as any needs compiling.

topology_template:
  inputs:
    house:
      type: string

  node_templates:
    server:
      type: Compute

    master:
      type: SoftwareComponent
      requirements:
        - host: server
      interfaces:
        Standard:
          operations:
            create:
              implementation: install-module.sh
              inputs:
                HOUSE: { get_input: house }
