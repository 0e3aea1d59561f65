tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: war
  template_version: 1.0.0

description: >
  A server that reads its applications only when it starts, and a WAR that must be there by then.

relationship_types:
  war.DeployedBeforeStart:
    derived_from: tosca.relationships.HostedOn
    state_wait:
      - { node: source, reaches: initial, wait_other: created }
      - { node: target, reaches: configured, wait_other: configured }

node_types:
  war.Server:
    derived_from: tosca.nodes.WebServer
    attributes:
      webapps:
        type: string
      serving:
        type: string
    interfaces:
      Standard:
        inputs:
          webapps: { type: string, required: false, default: { get_attribute: [SELF, webapps] } }
        operations:
          create:
            implementation: scripts/tomcat/create.sh
            outputs:
              webapps: [SELF, webapps]
          start:
            implementation: scripts/tomcat/start.sh
            outputs:
              serving: [SELF, serving]
          stop: scripts/tomcat/stop.sh
          delete: scripts/tomcat/delete.sh

topology_template:
  node_templates:
    server:
      type: tosca.nodes.Compute

    tomcat:
      type: war.Server
      requirements:
        - host: server

    shop:
      type: tosca.nodes.WebApplication
      requirements:
        - host:
            node: tomcat
            relationship: war.DeployedBeforeStart
      interfaces:
        Standard:
          inputs:
            webapps: { get_attribute: [tomcat, webapps] }
          operations:
            create: scripts/shop/create.sh
            delete: scripts/shop/delete.sh

  outputs:
    serving:
      value: { get_attribute: [tomcat, serving] }
