version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - modernize
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
      ignore-types: ^golang.org/x/net/html/atom\.Atom$
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist:
        - github.com/sitewalk-go/sitewalk/internal/testutil/testsite
  exclusions:
    rules:
      # Routes such as {"/": Links("/a")} read best without a package name on every word.
      - linters: [revive]
        text: dot-imports
        source: internal/testutil/testsite
      - linters: [errcheck]
        source: ^\s*defer [\w.]+\.(Close|RemoveAll)\(

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
