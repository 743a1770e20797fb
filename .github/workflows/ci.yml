name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version: "1.26"
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "22"
        if: runner.os == 'Linux'
      - run: .ci/run
        if: runner.os == 'Linux'
      # The other tests need Linux's tools or paths.
      - name: Build, vet and run the portable tests
        if: runner.os != 'Linux'
        shell: bash
        run: |
          go build ./...
          go vet ./...
          go test ./internal/{document,filekind,jsontext,markdown,patch}
