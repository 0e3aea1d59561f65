tosca_definitions_version: tosca_2_0

metadata:
  template_name: no-host
  template_version: 1.0.0

description: >
  A zone and a record in it, as a DNS service would keep them. No machine hosts either.

imports:
  - url: profile.yaml
    namespace: dns

service_template:
  node_templates:
    zone:
      type: dns:Zone
      interfaces:
        Lifecycle:
          operations:
            create:
              implementation: scripts/zone/create.sh
              outputs:
                file: [SELF, file]
            delete:
              implementation: scripts/zone/delete.sh
              inputs:
                file: { $get_attribute: [SELF, file] }

    www:
      type: dns:Record
      requirements:
        - zone: zone
      interfaces:
        Lifecycle:
          inputs:
            file: { $get_attribute: [zone, file] }
          operations:
            create: scripts/record/create.sh
            delete: scripts/record/delete.sh

  outputs:
    file:
      type: string
      value: { $get_attribute: [zone, file] }
