# Run this through "make dist", which sets the variables, writes the completions, and repeats a line for each name in its @LIST@.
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
  - { <<: *program, id: crew, binary: crew, main: ./cmd/crew }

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
      - { src: shim/extension.mjs, dst: extensions/@EXTENSIONS@/extension.mjs, info: *readable }
      # Copies, not links: a folder must work alone, wherever it is copied to.
      - { src: "dist/release/gustlock_{{ .Os }}_{{ .Arch }}_*/*", dst: extensions/@EXTENSIONS@, strip_parent: true, info: { <<: *readable, mode: 0755 } }
      - { src: "dist/release/gustlock-history_{{ .Os }}_{{ .Arch }}_*/*", dst: extensions/@HISTORY_EXTENSIONS@, strip_parent: true, info: { <<: *readable, mode: 0755 } }

checksum:
  name_template: checksums.txt
