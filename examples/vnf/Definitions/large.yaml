tosca_definitions_version: tosca_simple_yaml_1_2

imports:
  - etsi_nfv_sol001_common_types.yaml
  - etsi_nfv_sol001_vnfd_types.yaml
  - types.yaml

topology_template:
  # The caller gives these as additionalParams.
  inputs:
    image:
      description: The provider's name for an image of Debian.
      type: string
      default: debian:12
    greeting:
      type: string
      default: Hello

  substitution_mappings:
    node_type: greeter.VNF
    properties:
      flavour_id: large
    requirements:
      service: [service_cp, virtual_link]

  node_templates:
    VNF:
      type: greeter.VNF
      properties:
        flavour_id: large
        flavour_description: Two to six workers.

    balancer:
      type: greeter.Balancer
      properties:
        name: balancer
        description: Passes each connection to the next worker.
        vdu_profile: { min_number_of_instances: 1, max_number_of_instances: 1 }
        # SOL001 requires all of these. Only the name is used, since the provider holds the image.
        sw_image_data: &image
          name: { get_input: image }
          version: "12"
          checksum: { algorithm: sha-256, hash: none }
          container_format: docker
          disk_format: raw
          min_disk: 0 B
          size: 120 MB
      capabilities: &size
        virtual_compute:
          properties:
            virtual_cpu: { num_virtual_cpu: 1 }
            virtual_memory: { virtual_mem_size: 256 MB }
      requirements:
        - member: worker

    worker:
      type: greeter.Worker
      properties:
        name: worker
        description: Answers with a greeting and its name.
        greeting: { get_input: greeting }
        vdu_profile: { min_number_of_instances: 2, max_number_of_instances: 6 }
        sw_image_data: *image
      capabilities: *size

    service_cp:
      type: tosca.nodes.nfv.VduCp
      properties: { layer_protocols: [ipv4], order: 0 }
      requirements:
        - virtual_binding: balancer

    balancer_cp:
      type: tosca.nodes.nfv.VduCp
      properties: { layer_protocols: [ipv4], order: 1 }
      requirements:
        - virtual_binding: balancer
        - virtual_link: inside

    worker_cp:
      type: tosca.nodes.nfv.VduCp
      properties: { layer_protocols: [ipv4], order: 0 }
      requirements:
        - virtual_binding: worker
        - virtual_link: inside

    inside:
      type: tosca.nodes.nfv.VnfVirtualLink
      properties:
        connectivity_type: { layer_protocols: [ipv4] }
        vl_profile:
          max_bitrate_requirements: { root: 1000000000 }
          min_bitrate_requirements: { root: 0 }

  policies:
    - aspects:
        type: tosca.policies.nfv.ScalingAspects
        properties:
          aspects:
            workers:
              name: workers
              description: The number of workers.
              max_scale_level: 2
              step_deltas: [step]

    - initial_workers:
        type: tosca.policies.nfv.VduInitialDelta
        targets: [worker]
        properties:
          initial_delta: { number_of_instances: 2 }

    - workers_in_a_step:
        type: tosca.policies.nfv.VduScalingAspectDeltas
        targets: [worker]
        properties:
          aspect: workers
          deltas:
            step: { number_of_instances: 2 }

    - levels:
        type: tosca.policies.nfv.InstantiationLevels
        properties:
          default_level: quiet
          levels:
            quiet:
              description: The fewest workers.
              scale_info: { workers: { scale_level: 0 } }
            busy:
              description: The most workers.
              scale_info: { workers: { scale_level: 2 } }

    - workers_at_levels:
        type: tosca.policies.nfv.VduInstantiationLevels
        targets: [worker]
        properties:
          levels:
            quiet: { number_of_instances: 2 }
            busy: { number_of_instances: 6 }
