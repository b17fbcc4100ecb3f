version: "3"

vars:
  VENV: "{{.ROOT_DIR}}/.tools/venv"

# These are the release's settings. With them the linters, the tests, the archive and the wheel share one compilation.
env: {CGO_ENABLED: "0", GOFLAGS: -trimpath}

tasks:
  default:
    cmd: task --list
    silent: true

  build:
    desc: Build ./linklab
    cmd: go build -o linklab .

  python:
    desc: Install the Python tools and the SDK into .tools/venv
    sources: [.ci/requirements.txt, plugins/python/pyproject.toml]
    generates: [.tools/venv/bin/mlflow]
    cmds:
      - python3 -m venv "{{.VENV}}"
      - '"{{.VENV}}/bin/pip" install --quiet -r .ci/requirements.txt -e plugins/python'

  test:
    desc: Run all tests, with MLflow and the Python SDK
    deps: [python]
    env: {LINKLAB_PYTHON: "{{.VENV}}/bin/python"}
    cmds:
      # `task lint` runs vet.
      - go test -vet=off -timeout 30m ./...
      - go test -vet=off -tags noasm ./plugins/internal/...
      - '"{{.VENV}}/bin/pytest" --quiet plugins/python'
      - task: race

  race:
    desc: Run the concurrent packages and some whole commands under the race detector, which needs a C compiler
    # Plugin processes are killed at the end, so a race must stop one at once to be seen.
    env: {GORACE: halt_on_error=1 atexit_sleep_ms=0, CGO_ENABLED: "1"}
    vars:
      # Most of the time goes to compiling everything again, so this leaves out vet and the debug data.
      TEST: go test -race -vet=off -gcflags=all=-dwarf=false
    cmds:
      - "{{.TEST}} ./orchestrator/engine/... ./orchestrator/host ./orchestrator/eval/ranking ./registry/datasets/table"
      - "{{.TEST}} -run 'TestScripts/(quickstart|sharing|failing_trials|external)$|TestAnInterruptedRun' ."

  lint:
    desc: Run the linters and the type checkers
    deps: [python]
    # A shared cache replays another checkout's findings, under that checkout's paths.
    env: {GOLANGCI_LINT_CACHE: "{{.ROOT_DIR}}/.tools/lint-cache"}
    cmds:
      - go vet ./...
      - golangci-lint run
      - for: [plugins/internal/kernel/gen, examples/go-extractor]
        cmd: cd {{.ITEM}} && go vet ./... && golangci-lint run
      - '"{{.VENV}}/bin/ruff" check .'
      - '"{{.VENV}}/bin/ruff" format --check .'
      - '"{{.VENV}}/bin/mypy" plugins/python/linklab plugins/python/wheels.py bench examples/python-extractor/plugin.py'
      - for: [pykeen, pyg, training-loop]
        cmd: '"{{.VENV}}/bin/mypy" examples/{{.ITEM}}/plugin.py'

  test-pykeen:
    desc: Test the PyKEEN example, for which PyTorch is installed
    deps: [python]
    env: {LINKLAB_TORCH_PYTHON: "{{.VENV}}/bin/python"}
    cmds:
      - '"{{.VENV}}/bin/pip" install --quiet -r examples/pykeen/requirements.txt'
      - go test -count=1 -run TestPyKEENExample .

  test-pyg:
    desc: Test the PyTorch Geometric example, for which PyTorch is installed
    deps: [python]
    env: {LINKLAB_TORCH_PYTHON: "{{.VENV}}/bin/python"}
    cmds:
      - '"{{.VENV}}/bin/pip" install --quiet -r examples/pyg/requirements.txt'
      - go test -count=1 -run TestPyGExample .

  wheel:
    desc: Build this platform's wheel, and run the example notebook with it in an empty environment
    deps: [python]
    cmd: testdata/wheel.sh "{{.VENV}}/bin/python"

  slurm:
    desc: Start a three-node Slurm on loopback and test on it, or run the command after --
    cmd: testdata/slurm/cluster.sh {{.CLI_ARGS | default "go test -vet=off -count=1 -run Slurm ."}}

  arm64:
    desc: Run the numerical tests for arm64 under qemu
    env: {GOARCH: arm64}
    cmd: go test -exec qemu-aarch64 ./internal/huge ./plugins/internal/... ./plugins/extractors/... ./plugins/learners/...

  mlflow:
    desc: Serve MLflow at http://127.0.0.1:5000, from .mlflow
    deps: [python]
    env: {MLFLOW_DISABLE_TELEMETRY: "true", DO_NOT_TRACK: "true", MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"}
    cmds:
      - mkdir -p .mlflow
      - >-
        PATH="{{.VENV}}/bin:$PATH" mlflow server --host 127.0.0.1 --port {{.PORT | default 5000}} --workers 1
        --backend-store-uri sqlite:///.mlflow/mlflow.db --artifacts-destination .mlflow/artifacts

  bench:
    desc: Time linklab beside its peers; `task bench -- hetionet` runs one benchmark
    deps: [python]
    cmds:
      - '"{{.VENV}}/bin/pip" install --quiet -r bench/requirements.txt {{if regexMatch "kge|cell|nbfnet" .NAMES}}torch{{end}}'
      - for: {var: NAMES}
        cmd: '"{{.VENV}}/bin/python" bench/{{.ITEM}}.py'
    vars:
      # These two need a peer that is built outside the project.
      GIVEN: '{{if .LINKLAB_PEER_NODE2VEC}} node2vec{{end}}{{if .LINKLAB_PEER_CELL}} cell{{end}}'
      NAMES: '{{.CLI_ARGS | default (print "hetionet learners sweep search reading tables commands final_model kge drug_targets" .GIVEN)}}'

  generate:
    desc: Generate the gRPC code, the assembly kernels and the plugin reference
    cmds:
      - buf generate
      - go generate ./...
      - go run . plugin list --reference > docs/plugin-reference.md

  release:
    desc: Build the archives and the wheels into dist
    deps: [python]
    cmds:
      - goreleaser release --snapshot --clean
      - '"{{.VENV}}/bin/python" plugins/python/wheels.py dist dist/*/linklab'
