version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 35
  exclusions:
    presets: [std-error-handling]
    rules:
      # The assembly generators read best with avo's instructions unqualified.
      - source: mmcloughlin/avo
        linters: [revive, staticcheck]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
