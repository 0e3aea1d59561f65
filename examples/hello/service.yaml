tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: hello
  template_version: 1.0.0

description: >
  A visitor gives a name to a greeter, who writes a greeting in a guestbook.

node_types:
  hello.Guestbook:
    description: The storage tier, a file in a folder of its own.
    derived_from: tosca.nodes.SoftwareComponent
    attributes:
      path:
        type: string

  hello.Greeter:
    description: The service tier, a process that greets each name written to a named pipe.
    derived_from: tosca.nodes.SoftwareComponent
    properties:
      greeting:
        type: string
    attributes:
      inbox:
        type: string

  hello.Visitor:
    description: The client tier, which asks for one greeting.
    derived_from: tosca.nodes.SoftwareComponent
    properties:
      name:
        type: string
    attributes:
      reply:
        type: string

topology_template:
  inputs:
    name:
      description: Who visits first.
      type: string
      default: world
      constraints:
        - min_length: 1
    greeting:
      description: What the greeter says.
      type: string
      default: Hello
    directory:
      description: Where the guestbook's folder is made, as an absolute path.
      type: string
      default: /tmp
      constraints:
        - pattern: /.*

  node_templates:
    server:
      type: tosca.nodes.Compute

    guestbook:
      type: hello.Guestbook
      requirements:
        - host: server
      interfaces:
        Standard:
          operations:
            create:
              implementation: scripts/guestbook/create.sh
              inputs:
                directory: { get_input: directory }
              outputs:
                path: [SELF, path]
            delete:
              implementation: scripts/guestbook/delete.sh
              inputs:
                path: { get_attribute: [SELF, path] }

    greeter:
      type: hello.Greeter
      properties:
        greeting: { get_input: greeting }
      requirements:
        - host: server
        - dependency: guestbook
      interfaces:
        Standard:
          operations:
            start:
              implementation:
                primary: scripts/greeter/start.sh
                dependencies: [app/greeter.sh]
              inputs:
                greeting: { get_property: [SELF, greeting] }
                guestbook: { get_attribute: [guestbook, path] }
              outputs:
                inbox: [SELF, inbox]
            stop:
              implementation: scripts/greeter/stop.sh
              inputs:
                inbox: { get_attribute: [SELF, inbox] }

    visitor:
      type: hello.Visitor
      properties:
        name: { get_input: name }
      requirements:
        - host: server
        - dependency: greeter
      interfaces:
        Standard:
          operations:
            start:
              implementation:
                primary: scripts/visitor/start.sh
                timeout: 60
              inputs:
                name: { get_property: [SELF, name] }
                inbox: { get_attribute: [greeter, inbox] }
                guestbook: { get_attribute: [guestbook, path] }
              outputs:
                reply: [SELF, reply]

  outputs:
    reply:
      description: What the first visitor was told.
      value: { get_attribute: [visitor, reply] }
    inbox:
      description: Write a name here to be greeted.
      value: { get_attribute: [greeter, inbox] }
    guestbook:
      description: Every greeting so far.
      value: { get_attribute: [guestbook, path] }
