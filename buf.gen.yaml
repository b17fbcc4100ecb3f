version: v2
inputs:
  - directory: plugins/sdk/wire
plugins:
  - local: [go, tool, protoc-gen-go]
    out: plugins/sdk/wire
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: plugins/sdk/wire
    opt: paths=source_relative
