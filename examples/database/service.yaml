tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: database
  template_version: 1.0.0

description: >
  A database on a DBMS on a Compute node, in the default order.

node_types:
  folders.DBMS:
    description: Keeps each database as a file in one folder.
    derived_from: tosca.nodes.DBMS
    attributes:
      data:
        type: string
    interfaces:
      Standard:
        inputs:
          data: { type: string, required: false, default: { get_attribute: [SELF, data] } }
        operations:
          create:
            implementation: scripts/dbms/create.sh
            outputs:
              data: [SELF, data]
          start: scripts/dbms/start.sh
          stop: scripts/dbms/stop.sh
          delete: scripts/dbms/delete.sh

topology_template:
  node_templates:
    server:
      type: tosca.nodes.Compute

    dbms:
      type: folders.DBMS
      requirements:
        - host: server

    orders:
      type: tosca.nodes.Database
      properties:
        name: orders
      requirements:
        - host: dbms
      interfaces:
        Standard:
          inputs:
            data: { get_attribute: [dbms, data] }
            name: { get_property: [SELF, name] }
          operations:
            create: scripts/database/create.sh
            delete: scripts/database/delete.sh

  outputs:
    data:
      value: { get_attribute: [dbms, data] }
