# What the OpenAPI document says beyond the protos.
openapiOptions:
  file:
    - file: tutti/orchestrator/v1/orchestrator.proto
      option:
        info:
          title: Tutti
          version: v1
          description: The public gRPC API as JSON. A stream is a sequence of JSON objects, one on each line.
        schemes: [HTTPS]
        securityDefinitions:
          security:
            token:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: '"Bearer", a space, and an API token.'
        security:
          - securityRequirement:
              token: {}
