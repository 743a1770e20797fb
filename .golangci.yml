version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    staticcheck:
      # Errors may start with a name, such as Copilot.
      checks: [all, -ST1005, -QF1001]
    revive:
      rules:
        - name: exported
        - name: context-as-argument
        - name: error-return
        - name: indent-error-flow
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming
    errcheck:
      # Printing to a terminal, and closing what was only read or is being given up.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - os.RemoveAll
        - (*github.com/gofrs/flock.Flock).Close
        - (*github.com/gustlock/gustlock/shim.Peer).Close
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/gustlock/gustlock]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
