version: 2
project_name: linklab

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/linklab/linklab/orchestrator/cli.release={{ .Version }}"]

archives:
  - formats: [tar.gz]
    files: [LICENSE, README.md, CHANGELOG.md, docs/**/*, docs/*, experiments/**/*, experiments/*]

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ .Version }}-{{ .ShortCommit }}"

changelog:
  disable: true

release:
  disable: true
