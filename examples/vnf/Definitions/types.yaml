tosca_definitions_version: tosca_simple_yaml_1_2

imports:
  - etsi_nfv_sol001_common_types.yaml
  - etsi_nfv_sol001_vnfd_types.yaml

relationship_types:
  greeter.Balances:
    derived_from: tosca.relationships.DependsOn
    interfaces:
      Configure:
        add_target: &admit
          implementation: ../Scripts/admit.sh
          inputs:
            address: { type: string, default: { get_attribute: [TARGET, address] } }
        target_changed: *admit
        remove_target: ../Scripts/dismiss.sh

node_types:
  greeter.VNF:
    derived_from: tosca.nodes.nfv.VNF
    properties:
      descriptor_id: { type: string, default: 7c1f3a52-9d4e-4b86-a0c7-5e2b8f6d1a93 }
      descriptor_version: { type: string, default: "1.0" }
      provider: { type: string, default: Tutti }
      product_name: { type: string, default: Greeter }
      software_version: { type: string, default: "1.0" }
      vnfm_info: { type: list, entry_schema: { type: string }, default: [etsivnfm:v2.6.1] }
      flavour_id: { type: string, constraints: [valid_values: [small, large]] }
    requirements:
      - service:
          capability: tosca.capabilities.nfv.VirtualLinkable
          relationship: tosca.relationships.nfv.VirtualLinksTo
          occurrences: [0, 1]
    interfaces:
      Vnflcm:
        type: tosca.interfaces.nfv.Vnflcm
        instantiate_start:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: instantiate_start } }
        instantiate_end:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: instantiate_end } }
        scale_start:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: scale_start } }
        scale_end:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: scale_end } }
        scale_to_level_start:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: scale_to_level_start } }
        scale_to_level_end:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: scale_to_level_end } }
        heal_start:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: heal_start } }
        heal_end:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: heal_end } }
        operate_start:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: operate_start } }
        operate_end:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: operate_end } }
        change_flavour_start:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: change_flavour_start } }
        change_flavour_end:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: change_flavour_end } }
        modify_information_start:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: modify_information_start } }
        modify_information_end:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: modify_information_end } }
        terminate_start:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: terminate_start } }
        terminate_end:
          implementation: ../Scripts/hook.sh
          inputs: { event: { type: string, default: terminate_end } }

  greeter.Worker:
    derived_from: tosca.nodes.nfv.Vdu.Compute
    properties:
      greeting: { type: string }
    attributes:
      address: { type: string }
    interfaces:
      Standard:
        start:
          implementation: ../Scripts/start-worker.sh
          inputs:
            greeting: { type: string, default: { get_property: [SELF, greeting] } }
        stop: ../Scripts/stop.sh

  greeter.Balancer:
    derived_from: tosca.nodes.nfv.Vdu.Compute
    requirements:
      - member:
          capability: tosca.capabilities.Node
          node: greeter.Worker
          relationship: greeter.Balances
    interfaces:
      Standard:
        start: ../Scripts/start-balancer.sh
        stop: ../Scripts/stop.sh
