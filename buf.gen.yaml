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
