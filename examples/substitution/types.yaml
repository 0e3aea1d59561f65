tosca_definitions_version: tosca_simple_yaml_1_3

node_types:
  shelf.Store:
    description: Somewhere to keep a note. It has no scripts, for a topology stands in for it.
    derived_from: tosca.nodes.Root
    properties:
      safety:
        type: string
        constraints: [valid_values: [single, mirrored]]
      directory: { type: string }
    attributes:
      path: { type: string, description: Where to write the note. }

  shelf.Folder:
    derived_from: tosca.nodes.Root
    properties:
      directory: { type: string }
      label: { type: string }
    attributes:
      note: { type: string }
    interfaces:
      Standard:
        operations:
          create:
            implementation: scripts/make-folder.sh
            inputs:
              directory: { type: string, value: { get_property: [SELF, directory] } }
              label: { type: string, value: { get_property: [SELF, label] } }
            outputs:
              note: [SELF, note]
          delete:
            implementation: scripts/remove-folder.sh
            inputs:
              note: { type: string, required: false, value: { get_attribute: [SELF, note] } }
