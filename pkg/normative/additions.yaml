# What a template gains by importing the Simple Profile for TOSCA 2.0.
tosca_definitions_version: tosca_simple_yaml_1_3

interface_types:
  tosca.interfaces.node.lifecycle.Standard:
    operations: { modify: {} }
