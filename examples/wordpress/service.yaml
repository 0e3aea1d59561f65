tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: wordpress
  template_version: 1.0.0

description: >
  WordPress in containers, on a machine with a public address. The same template serves CloudStack, Azure and Docker.

imports:
  - types.yaml

topology_template:
  inputs:
    site_name:
      type: string
    domain:
      description: The name that visitors type. Point it at the output "address".
      type: string
      constraints: [pattern: '[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?']
    admin_password:
      description: For the user "admin".
      type: string
      constraints: [pattern: '.*\S.*']
    database_password:
      type: string
      constraints: [min_length: 1]

    port:
      description: The port that visitors reach.
      type: integer
      default: 80
    base_image:
      description: What both containers' images are built on. They install the Debian packages that it lacks.
      type: string
      default: debian:12
    machine_image:
      description: The provider's own name for the machine's image. By default it finds one of Debian.
      type: string
      required: false

  node_templates:
    # The cloud

    cloud_network:
      type: Cloud.Network
      directives: [select]
      node_filter:
        properties: [is_default: true]

    private_network:
      description: For machines that join later, such as one that takes backups.
      type: network.Network

    machine:
      type: Cloud.Compute
      properties:
        image: { get_input: machine_image }
      capabilities:
        host:
          properties: { num_cpus: 1, mem_size: 2 GB }
        os:
          properties: { type: linux, distribution: debian }

    first_nic:
      description: It comes with the machine.
      type: network.Port
      directives: [observe]
      properties: { order: 0 }
      requirements:
        - binding: machine
        - link: cloud_network

    second_nic:
      type: network.Port
      properties: { order: 1 }
      requirements:
        - binding: machine
        - link: private_network

    public_ip:
      type: Cloud.PublicIP
      requirements:
        - network: cloud_network

    http_forwarding:
      type: Cloud.PortForwarding
      properties: { public_port: { get_input: port }, private_port: 80 }
      requirements:
        - public_ip: public_ip
        - machine: machine

    http_rule:
      type: Cloud.FirewallRule
      properties: { port: { get_input: port }, sources: [0.0.0.0/0] }
      requirements:
        - public_ip: public_ip

    # Docker, on the machine

    docker:
      type: Docker.Runtime
      requirements:
        - host: machine
      interfaces:
        Standard:
          operations:
            create: scripts/docker/install.sh

    bridge:
      description: It comes with the engine, and is the containers' way in and out.
      type: Docker.Network
      directives: [observe]
      properties: { network_name: bridge }
      requirements:
        - host: docker

    backend:
      description: The only way to the database.
      type: Docker.Network
      properties: { internal: true }
      requirements:
        - host: docker

    tables:
      type: Docker.Volume
      requirements:
        - host: docker

    uploads:
      type: Docker.Volume
      requirements:
        - host: docker

    mariadb:
      type: wordpress.MariaDB
      properties:
        build_arguments: { BASE: { get_input: base_image } }
      requirements:
        - host: docker
        - network: backend
        - volume:
            node: tables
            relationship: { type: Docker.Mounts, properties: { location: /var/lib/mysql } }

    apache:
      type: wordpress.Apache
      properties:
        build_arguments: { BASE: { get_input: base_image } }
        ports:
          http:
            target: 80
            address: { get_attribute: [first_nic, ip_address] }
            published: { get_property: [http_forwarding, private_port] }
      requirements:
        - host: docker
        - network: bridge
        - network: backend
        - volume:
            node: uploads
            relationship: { type: Docker.Mounts, properties: { location: /var/lib/wordpress/wp-content } }

    # The application, in the containers

    database:
      type: wordpress.Database
      properties: { name: wordpress }
      requirements:
        - host: mariadb

    account:
      type: wordpress.Account
      properties:
        user: wordpress
        password: { get_input: database_password }
      requirements:
        - host: mariadb
        - database: database

    wordpress:
      type: wordpress.Site
      properties:
        title: { get_input: site_name }
        domain: { get_input: domain }
        port: { get_attribute: [http_forwarding, public_port] }
        admin_password: { get_input: admin_password }
      requirements:
        - host: apache
        - database: { node: account, relationship: connection }

  relationship_templates:
    connection:
      type: wordpress.ConnectsToDatabase
      properties:
        address: { get_attribute: [mariadb, address] }
        port: { get_attribute: [mariadb, port] }
        database: { get_attribute: [database, name] }
        user: { get_attribute: [account, user] }
        password: { get_attribute: [account, password] }

  outputs:
    url:
      value: { get_attribute: [wordpress, url] }
    address:
      description: What the domain has to resolve to.
      value: { get_attribute: [http_forwarding, public_address] }
    container_subnet:
      description: The range that Docker took, which no network of the machine's may overlap.
      value: { get_attribute: [bridge, cidr] }
