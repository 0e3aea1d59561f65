tosca_definitions_version: tosca_simple_yaml_1_3

description: A server that Puppet configures, and that never sees a manifest.

artifact_types:
  Manifest:
    derived_from: tosca.artifacts.Implementation.Puppet
    processor:
      template: puppet/master.yaml
      node: master
      inputs:
        house: { get_input: house }

topology_template:
  inputs:
    house:
      type: string
      default: Fern Cottage

  node_templates:
    web:
      type: Compute

    welcome:
      type: SoftwareComponent
      requirements:
        - host: web
      interfaces:
        Standard:
          operations:
            create:
              implementation:
                primary: { type: Manifest, file: manifests/welcome.pp }
            delete:
              implementation:
                primary: { type: Manifest, file: manifests/farewell.pp }
