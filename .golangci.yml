version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, exhaustive, lll, misspell, nolintlint, unconvert]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
      ignore-enum-types: 'yaml|parquet|spec\.kind'
    misspell:
      ignore-rules: [rela, stimulat] # a column of the UMLS, and a stem in a pattern
    depguard:
      rules:
        orchestrator:
          list-mode: lax
          files: ["**/orchestrator/**", "**/registry/**", "!$test"]
          allow: [github.com/linklab/linklab/plugins/sdk]
          deny:
            - pkg: github.com/linklab/linklab/plugins
              desc: the orchestrator knows plugins only through the SDK
        engine:
          list-mode: lax
          files: ["**/orchestrator/engine/**"]
          allow:
            - github.com/linklab/linklab/orchestrator/engine
          deny:
            - pkg: github.com/linklab/linklab/orchestrator
              desc: the engine knows nothing of graphs or experiments
            - pkg: github.com/linklab/linklab/registry
              desc: the engine knows nothing of graphs or experiments
        search:
          list-mode: lax
          files: ["**/orchestrator/search/**"]
          deny:
            - pkg: github.com/linklab/linklab/orchestrator
              desc: a strategy knows only its space and what it is told
        eval:
          list-mode: lax
          files: ["**/orchestrator/eval/**"]
          allow:
            - github.com/linklab/linklab/orchestrator/eval
            - github.com/linklab/linklab/orchestrator/protocol
          deny:
            - pkg: github.com/linklab/linklab/orchestrator
              desc: metrics are functions of scores and labels
        model:
          list-mode: lax
          files: ["**/orchestrator/model/**", "**/orchestrator/predict/**"]
          deny:
            - pkg: github.com/linklab/linklab/orchestrator/pipeline
              desc: a trained model is used without a plan
            - pkg: github.com/linklab/linklab/orchestrator/experiment
              desc: a trained model is used without a plan
        cli:
          list-mode: lax
          files: ["**/orchestrator/cli/**"]
          deny:
            - pkg: github.com/linklab/linklab/orchestrator/experiment
              desc: cli reaches work only through app
            - pkg: github.com/linklab/linklab/orchestrator/pipeline
              desc: cli reaches work only through app
            - pkg: github.com/linklab/linklab/orchestrator/search
              desc: cli reaches work only through app
            - pkg: github.com/linklab/linklab/orchestrator/host
              desc: cli reaches work only through app
            - pkg: github.com/linklab/linklab/orchestrator/engine
              desc: cli reaches work only through app
        app:
          list-mode: lax
          files: ["**/orchestrator/app/**"]
          deny:
            - pkg: github.com/spf13
              desc: a request is typed, and has no flags
        registry:
          list-mode: lax
          files: ["**/registry/**", "!$test"]
          deny:
            - pkg: github.com/linklab/linklab/orchestrator
              desc: the registry lies below the orchestrator
        readers:
          list-mode: lax
          files: ["**/registry/datasets/*.go", "**/orchestrator/protocol/**", "**/orchestrator/eval/**", "!$test"]
          allow:
            - github.com/linklab/linklab/registry/datasets/internal
          deny:
            - pkg: github.com/linklab/linklab/registry/datasets/
              desc: what uses a dataset needs no reader of Excel, Parquet or HTTP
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
    rules:
      - linters: [lll]
        source: '`json:.*`$' # a struct tag cannot be wrapped
formatters:
  enable: [gofmt]
