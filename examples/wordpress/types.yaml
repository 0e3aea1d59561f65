tosca_definitions_version: tosca_simple_yaml_1_3

data_types:
  wordpress.Identifier:
    description: A name that is safe in SQL.
    derived_from: string
    constraints: [pattern: '[a-z][a-z0-9]*']

relationship_types:
  wordpress.ConnectsToDatabase:
    description: Tells a site how to log in to its database, and tells it again when that changes.
    derived_from: ConnectsTo
    properties:
      address: { type: string }
      port: { type: integer }
      database: { type: string }
      user: { type: string }
      password: { type: string }
    interfaces:
      Configure:
        inputs:
          DB_ADDRESS: { type: string, default: { get_property: [SELF, address] } }
          DB_PORT: { type: integer, default: { get_property: [SELF, port] } }
          DB_NAME: { type: string, default: { get_property: [SELF, database] } }
          DB_USER: { type: string, default: { get_property: [SELF, user] } }
          DB_PASSWORD: { type: string, default: { get_property: [SELF, password] } }
        operations:
          pre_configure_source: scripts/wordpress/connect.sh
          target_changed: scripts/wordpress/connect.sh

node_types:
  wordpress.MariaDB:
    description: A database engine in a container.
    derived_from: Docker.Container
    properties:
      restart: { default: unless-stopped }
    attributes:
      address: { type: string }
      port: { type: integer }
    artifacts:
      image: { type: Deployment.Image.Container.Docker, file: images/mariadb }
    interfaces:
      Standard:
        operations:
          start:
            implementation: { primary: scripts/mariadb/await.sh, timeout: 300 }
            outputs:
              ADDRESS: [SELF, address]
              PORT: [SELF, port]

  wordpress.Database:
    description: It has no delete, so that its tables last as long as their volume and outlive the engine's container.
    derived_from: Root
    properties:
      name: { type: wordpress.Identifier }
    requirements:
      - host: { capability: Compute, node: wordpress.MariaDB, relationship: HostedOn }
    interfaces:
      Standard:
        operations:
          create:
            implementation: scripts/mariadb/create-database.sh
            inputs:
              DB_NAME: { type: string, default: { get_property: [SELF, name] } }

  wordpress.Account:
    description: A login with every right to one database.
    derived_from: Root
    properties:
      user: { type: wordpress.Identifier }
      password: { type: string }
    capabilities:
      login: Endpoint.Database
    requirements:
      - host: { capability: Compute, node: wordpress.MariaDB, relationship: HostedOn }
      - database: { capability: Node, node: wordpress.Database, relationship: DependsOn }
    interfaces:
      Standard:
        operations:
          configure:
            implementation: scripts/mariadb/configure-account.sh
            inputs:
              DB_NAME: { type: string, default: { get_property: [SELF, database, name] } }
              DB_USER: { type: string, default: { get_property: [SELF, user] } }
              DB_PASSWORD: { type: string, default: { get_property: [SELF, password] } }

  wordpress.Apache:
    description: A web server with PHP and WordPress's files, in a container.
    derived_from: Docker.Container
    properties:
      restart: { default: unless-stopped }
    artifacts:
      image: { type: Deployment.Image.Container.Docker, file: images/apache }

  wordpress.Site:
    derived_from: Root
    properties:
      title: { type: string }
      domain: { type: string }
      port: { type: integer }
      admin_password: { type: string }
    attributes:
      url: { type: string }
    requirements:
      - host: { capability: Compute, node: wordpress.Apache, relationship: HostedOn }
      - database: { capability: Endpoint.Database, relationship: wordpress.ConnectsToDatabase }
    interfaces:
      Standard:
        operations:
          configure:
            implementation:
              primary: scripts/wordpress/configure.sh
              dependencies: [scripts/wordpress/install.php]
            inputs:
              TITLE: { type: string, default: { get_property: [SELF, title] } }
              DOMAIN: { type: string, default: { get_property: [SELF, domain] } }
              PORT: { type: integer, default: { get_property: [SELF, port] } }
              ADMIN_PASSWORD: { type: string, default: { get_property: [SELF, admin_password] } }
            outputs:
              URL: [SELF, url]
