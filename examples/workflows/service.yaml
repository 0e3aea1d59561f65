tosca_definitions_version: tosca_simple_yaml_1_3
description: Two notebooks, and a workflow that backs them up.

interface_types:
  Backup:
    derived_from: tosca.interfaces.Root
    operations:
      lock: {}
      save:
        inputs:
          TO: { type: string }
      unlock: {}

node_types:
  Notebook:
    derived_from: tosca.nodes.Root
    interfaces:
      Standard:
        inputs:
          DIRECTORY: { type: string, default: { get_input: directory } }
        operations:
          create: create.sh
          delete: delete.sh
      Backup:
        type: Backup
        inputs:
          DIRECTORY: { type: string, default: { get_input: directory } }
        operations:
          lock: lock.sh
          save: save.sh
          unlock: unlock.sh

topology_template:
  inputs:
    directory: { type: string, description: Where the notebooks are kept. }

  node_templates:
    diary: { type: Notebook }
    recipes: { type: Notebook }

  groups:
    notebooks: { type: tosca.groups.Root, members: [diary, recipes] }

  workflows:
    backup:
      inputs:
        to: { type: string, description: An existing directory for the copies. }
      preconditions:
        - target: notebooks
          condition:
            - state: [{ equal: started }]
      steps:
        save:
          target: notebooks
          activities:
            - call_operation: Backup.lock
            - call_operation: { operation: Backup.save, inputs: { TO: { get_input: to } } }
          on_success: [unlock]
          on_failure: [unlock]
        unlock:
          target: notebooks
          activities:
            - call_operation: Backup.unlock
