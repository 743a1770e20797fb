name: skillspec
description: Annotate the skills, agents, hooks and other configuration that Copilot would silently drop or misread.

inputs:
  command:
    description: lint or verify.
    default: lint
  args:
    description: More arguments, one on each line.
    default: ""

runs:
  using: composite
  steps:
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version: "1.26"
        cache: false # It would be keyed by the caller's go.sum.
    - name: Build and run skillspec
      shell: bash
      env:
        SKILLSPEC_COMMAND: ${{ inputs.command }}
        SKILLSPEC_ARGS: ${{ inputs.args }}
      run: |
        case "$SKILLSPEC_COMMAND" in
          lint | verify) ;;
          *) echo "::error::The command must be lint or verify."; exit 2 ;;
        esac
        args=("$SKILLSPEC_COMMAND" --format github)
        while read -r arg; do
          if [ -n "$arg" ]; then args+=("$arg"); fi
        done <<<"$SKILLSPEC_ARGS"
        CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$RUNNER_TEMP/skillspec-bin/" ./cmd/skillspec
        "$RUNNER_TEMP/skillspec-bin/skillspec" "${args[@]}"
