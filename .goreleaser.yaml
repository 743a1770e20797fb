# Run this through "make dist", which sets the variables and writes the completions.
version: 2
project_name: gustlock
dist: dist/release

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &program
    id: gustlock
    binary: gustlock
    main: ./cmd/gustlock
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["{{ .Env.STAMP }}"]
    mod_timestamp: "{{ .Env.COMMIT_TIME }}" # builds_info takes no template for its mtime.
  - { <<: *program, id: gustlock-history, binary: gustlock-history, main: ./cmd/gustlock-history }
  - { <<: *program, id: skillspec, binary: skillspec, main: ./cmd/skillspec }
  - { <<: *program, id: curator, binary: curator, main: ./cmd/curator }

archives:
  - name_template: "gustlock_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    builds_info: { owner: root, group: root, mode: 0755 }
    files:
      - src: LICENSE
        info: &readable { owner: root, group: root, mode: 0644, mtime: "{{ .Env.COMMIT_DATE }}" }
      - { src: dist/completions/*, dst: completions, strip_parent: true, info: *readable }
      # One extension folder stands for all: they differ only in their name, and each would add a copy of the program.
      - { src: shim/extension.mjs, dst: extensions/gustlock/extension.mjs, info: *readable }
      - src: "dist/release/gustlock*_{{ .Os }}_{{ .Arch }}_*/*"
        dst: extensions/gustlock
        strip_parent: true
        info: { <<: *readable, mode: 0755 }

checksum:
  name_template: checksums.txt
