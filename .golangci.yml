version: "2"
run:
  build-tags: [full]
linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, misspell, nolintlint, unconvert]
  settings:
    forbidigo:
      forbid:
        - pattern: ^rapid\.(Make)?Check$
          msg: use internal/property, which fixes the seed
    # The layers of docs/architecture.md, from the top. A rule is named for what it says.
    depguard:
      rules:
        only-commands-import-the-app:
          files: ["$all", "!**/cmd/**", "!**/internal/app/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/internal/app
        nothing-below-imports-the-verbs:
          files: ["**/pkg/**", "**/internal/**", "!**/internal/app/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb$
        the-client-links-no-worker:
          files: ["**/pkg/client/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/local
            - pkg: github.com/ebb-sampler/ebb/pkg/stages
            - pkg: github.com/ebb-sampler/ebb/internal/cluster/embedded
            - pkg: github.com/nats-io/nats-server
        stages-know-no-client-and-no-kind-of-model:
          files: ["**/pkg/stages/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/client
            - pkg: github.com/ebb-sampler/ebb/pkg/local
            - pkg: github.com/ebb-sampler/ebb/pkg/model/
            - pkg: github.com/ebb-sampler/ebb/internal/cluster/embedded
        the-cluster-is-below-the-stages:
          files: ["**/internal/cluster/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/client
            - pkg: github.com/ebb-sampler/ebb/pkg/local
            - pkg: github.com/ebb-sampler/ebb/pkg/stages
        only-embedded-links-a-server:
          files: ["**/internal/cluster/**", "!**/internal/cluster/embedded/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/internal/cluster/embedded
            - pkg: github.com/nats-io/nats-server
        messages-and-numerics-use-no-nats:
          files: ["**/pkg/**", "!**/pkg/client/**", "!**/pkg/local/**", "!**/pkg/stages/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/client
            - pkg: github.com/ebb-sampler/ebb/pkg/local
            - pkg: github.com/ebb-sampler/ebb/pkg/stages
            - pkg: github.com/ebb-sampler/ebb/internal/cluster
            - pkg: github.com/nats-io
        numerics-send-no-messages:
          files: ["**/pkg/model/**", "**/pkg/solver/**", "**/pkg/diffusion/**", "**/pkg/wasserstein/**", "**/pkg/likelihood/**", "**/pkg/efron/**", "**/pkg/quality/**", "**/pkg/codec/**", "**/pkg/table/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/messages
        codecs-and-tables-know-no-model:
          files: ["**/pkg/codec/**", "**/internal/columns/**", "**/pkg/table/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/model
            - pkg: github.com/ebb-sampler/ebb/pkg/solver
            - pkg: github.com/ebb-sampler/ebb/pkg/wasserstein
            - pkg: github.com/ebb-sampler/ebb/pkg/efron
            - pkg: github.com/ebb-sampler/ebb/pkg/quality
        tables-know-no-coordinates:
          files: ["**/pkg/table/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/codec
            - pkg: github.com/ebb-sampler/ebb/pkg/diffusion
            - pkg: github.com/ebb-sampler/ebb/internal/columns
        tables-know-no-database:
          files: ["**/pkg/table/**", "**/pkg/codec/**", "**/internal/columns/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/database
        databases-know-no-model:
          files: ["**/pkg/database/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/model
            - pkg: github.com/ebb-sampler/ebb/pkg/codec
            - pkg: github.com/ebb-sampler/ebb/pkg/messages
            - pkg: github.com/ebb-sampler/ebb/internal/columns
        a-driver-is-its-stores-alone:
          files: ["$all", "!**/pkg/database/sqlite/**", "!**/pkg/database/postgres/**", "!$test"]
          deny:
            - pkg: modernc.org/
            - pkg: github.com/jackc/
        a-catalog-links-no-store:
          files: ["**/pkg/database/*.go", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/table/
            - pkg: github.com/ebb-sampler/ebb/pkg/database/internal/sqldb
        helpers-are-the-lowest-floor:
          files: ["**/internal/**", "!**/internal/app/**", "!**/internal/cluster/**", "!**/internal/columns/**", "!**/pkg/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb/pkg/
            - pkg: github.com/ebb-sampler/ebb/internal/cluster
            - pkg: github.com/nats-io
        workers-link-no-file-format-and-no-driver:
          files: ["**/cmd/noiser/**", "**/cmd/integrator/**", "**/cmd/scorer/**", "**/cmd/collector/**", "**/internal/app/command/**", "**/internal/app/daemon/**", "**/internal/cluster/**", "**/pkg/stages/**", "**/pkg/messages/**", "**/pkg/codec/**", "**/pkg/model/**", "!**/pkg/model/kinds/**", "!$test"]
          deny:
            - pkg: github.com/ebb-sampler/ebb$
            - pkg: github.com/ebb-sampler/ebb/pkg/model/kinds
            - pkg: github.com/ebb-sampler/ebb/pkg/table/
            - pkg: github.com/ebb-sampler/ebb/pkg/database/stores
            - pkg: github.com/ebb-sampler/ebb/pkg/database/sqlite
            - pkg: github.com/ebb-sampler/ebb/pkg/database/postgres
            - pkg: github.com/ebb-sampler/ebb/pkg/database/files
            - pkg: github.com/parquet-go
            - pkg: github.com/apache/arrow-go
            - pkg: github.com/xuri/excelize
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: internal/property
        linters: [forbidigo]
formatters:
  enable: [gofmt]
