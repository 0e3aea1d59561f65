# The non-normative types of 1.3 section 9, which templates use without importing.
# As in profile.yaml, where a section's table differs from its definition, the
# reading that admits more templates is taken.
tosca_definitions_version: tosca_simple_yaml_1_3

artifact_types:
  tosca.artifacts.Deployment.Image.Container.Docker:
    description: What a Docker container starts from.
    derived_from: tosca.artifacts.Deployment.Image
  tosca.artifacts.Deployment.Image.VM.ISO:
    description: A machine's disk, laid out as an optical one.
    derived_from: tosca.artifacts.Deployment.Image.VM
    mime_type: application/octet-stream
    file_ext: [iso]
  tosca.artifacts.Deployment.Image.VM.QCOW2:
    description: A machine's disk, as QEMU stores it.
    derived_from: tosca.artifacts.Deployment.Image.VM
    mime_type: application/octet-stream
    file_ext: [qcow2]
  # The standard's examples use the first of these without defining it.
  tosca.artifacts.Implementation.Ansible:
    description: An Ansible playbook.
    derived_from: tosca.artifacts.Implementation
    file_ext: [yml, yaml, ansible]
  tosca.artifacts.Implementation.Puppet:
    description: A Puppet manifest.
    derived_from: tosca.artifacts.Implementation
    file_ext: [pp]
  tosca.artifacts.template.Jinja2:
    description: Text for Jinja2 to fill in.
    derived_from: tosca.artifacts.template
  tosca.artifacts.template.Twig:
    description: Text for Twig to fill in.
    derived_from: tosca.artifacts.template

capability_types:
  tosca.capabilities.Container.Docker:
    description: Running Docker containers.
    derived_from: tosca.capabilities.Container
    properties:
      version: { type: list, entry_schema: version, required: false }
      publish_all: { type: boolean, required: false, default: false }
      publish_ports: { type: list, entry_schema: PortSpec, required: false }
      expose_ports: { type: list, entry_schema: PortSpec, required: false }
      volumes: { type: list, entry_schema: string, required: false }
      host_id: { type: string, required: false }
      volume_id: { type: string, required: false }

interface_types:
  tosca.interfaces.node.lifecycle.Observe:
    description: Tutti's own, for a node that is marked "observe".
    derived_from: Root
    operations: { read: {} }

node_types:
  tosca.nodes.Database.MySQL:
    description: One database of a MySQL server.
    derived_from: tosca.nodes.Database
    requirements:
      - host: { node: tosca.nodes.DBMS.MySQL }
  tosca.nodes.DBMS.MySQL:
    description: A MySQL server.
    derived_from: tosca.nodes.DBMS
    properties:
      port: { default: 3306 }
      root_password: { required: true }
    capabilities:
      host: { valid_source_types: [tosca.nodes.Database.MySQL] }
  tosca.nodes.WebServer.Apache:
    description: Apache's HTTP server.
    derived_from: tosca.nodes.WebServer
  tosca.nodes.WebApplication.WordPress:
    description: A WordPress site.
    derived_from: tosca.nodes.WebApplication
    properties:
      admin_user: { type: string, required: false }
      admin_password: { type: string, required: false }
      db_host: { type: string, required: false }
    requirements:
      - database_endpoint: { capability: Endpoint.Database, node: Database, relationship: ConnectsTo }
  tosca.nodes.WebServer.Nodejs:
    description: Node.js, serving an application from a Git repository.
    derived_from: tosca.nodes.WebServer
    properties:
      github_url: { type: string, required: false, default: "https://github.com/mmm/testnode.git" }
    interfaces:
      Standard:
        inputs:
          github_url: { type: string, required: false }
  tosca.nodes.Container.Application.Docker:
    description: A Docker container.
    derived_from: tosca.nodes.Container.Application
    requirements:
      - host: { capability: tosca.capabilities.Container.Docker }
