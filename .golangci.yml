version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, exhaustive, misspell, nolintlint, unconvert]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
      ignore-enum-types: 'yaml|parquet|spec\.kind'
    misspell:
      ignore-rules: [rela] # a column of the UMLS
    depguard:
      rules:
        orchestrator:
          list-mode: lax
          files: ["**/orchestrator/**", "**/registry/**", "!$test"]
          allow: [github.com/linklab/linklab/plugins/sdk]
          deny:
            - pkg: github.com/linklab/linklab/plugins
              desc: the orchestrator knows plugins only through the SDK
        plugins:
          list-mode: lax
          files: ["**/plugins/**", "!**/registry/**"]
          deny:
            - pkg: github.com/linklab/linklab/orchestrator
              desc: built-in plugins have only the contract that a third party has
            - pkg: github.com/linklab/linklab/registry
              desc: built-in plugins have only the contract that a third party has
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
