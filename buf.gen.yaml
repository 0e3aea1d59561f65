version: v2
managed:
  enabled: true
  override:
    - file_option: go_package_prefix
      value: github.com/tutti-tosca/tutti/pkg/gen
plugins:
  - local: bin/tools/protoc-gen-go
    out: pkg/gen
    opt: paths=source_relative
  - local: bin/tools/protoc-gen-go-grpc
    out: pkg/gen
    opt: paths=source_relative
  # The JSON API has packages of its own, so that programs which only speak gRPC link none of it.
  - local: bin/tools/protoc-gen-grpc-gateway
    out: pkg/gen/gateway
    opt: [paths=source_relative, standalone=true, generate_unbound_methods=true]
    types: &public
      - tutti.access.v1.AccessService
      - tutti.account.v1.AccountService
      - tutti.backup.v1.BackupService
      - tutti.change.v1.ChangeService
      - tutti.events.v1.EventService
      - tutti.fleet.v1.FleetService
      - tutti.notify.v1.NotifyService
      - tutti.orchestrator.v1.OrchestratorService
    strategy: all
  - local: bin/tools/protoc-gen-openapiv2
    out: pkg/jsonapi/gen
    opt:
      - generate_unbound_methods=true
      - allow_merge=true
      - merge_file_name=tutti
      - json_names_for_fields=false
      - openapi_naming_strategy=fqn
      - openapi_configuration=pkg/jsonapi/openapi.yaml
    types: *public
    strategy: all
