# Everything here needs only Go and git. The tests that start the real Copilot
# CLI also need npm, and skip without it.

PREFIX ?= $(HOME)/.local
OUT ?= .
CACHE ?= $(shell go env GOCACHE)/../gustlock
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT = $(CACHE)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

EXE := $(shell go env GOEXE)
PROGRAMS := $(notdir $(wildcard cmd/*))
EXTENSIONS := gustlock $(notdir $(patsubst %/,%,$(dir $(wildcard extensions/*/*.go))))

.PHONY: build install uninstall test lint fuzz bench clean

# Without cgo the programs are static, and start sooner.
build:
	CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o "$(OUT)/bin/" ./cmd/...
	@rm -rf "$(OUT)/dist/extensions"
	@for name in $(sort $(EXTENSIONS)); do \
		folder="$(OUT)/dist/extensions/$$name"; \
		mkdir -p "$$folder" && cp shim/extension.mjs "$(OUT)/bin/gustlock$(EXE)" "$$folder/" || exit; \
	done
	@for name in gustlock conversation-capture; do cp "$(OUT)/bin/gustlock-history$(EXE)" "$(OUT)/dist/extensions/$$name/" || exit; done

# A program that is running can be renamed over, but not written to.
install: build
	@mkdir -p "$(PREFIX)/bin"
	@for name in $(PROGRAMS:=$(EXE)); do \
		cp "$(OUT)/bin/$$name" "$(PREFIX)/bin/.$$name.new" && mv -f "$(PREFIX)/bin/.$$name.new" "$(PREFIX)/bin/$$name" || exit; \
		printf '%-13s%s\n' installed "$(PREFIX)/bin/$$name"; \
	done
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo "Add $(PREFIX)/bin to your PATH to run gustlock by name.";; esac
	@"$(PREFIX)/bin/gustlock" install $(INSTALL_FLAGS)
	@echo
	@"$(PREFIX)/bin/gustlock" doctor

uninstall:
	@if [ -x "$(PREFIX)/bin/gustlock$(EXE)" ]; then "$(PREFIX)/bin/gustlock" uninstall; fi
	rm -f $(foreach name,$(PROGRAMS),"$(PREFIX)/bin/$(name)$(EXE)")

test:
	@command -v npm >/dev/null || echo "npm is not on PATH: the tests that need the real Copilot CLI skip, unless it is in the cache."
	go test -timeout 30m ./...

lint:
	go build ./...
	go vet ./...
	@test -x "$(GOLANGCI_LINT)$(EXE)" || \
		GOBIN="$(dir $(GOLANGCI_LINT))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	"$(GOLANGCI_LINT)" run ./...
	go run ./cmd/skillspec verify --check
	go run ./cmd/skillspec lint --check

FUZZTIME ?= 30s
fuzz:
	@for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "$$package $$target"; go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5x $$package || exit; \
		done; \
	done

bench: build
	go run ./internal/bench $(ONLY)

clean:
	rm -rf bin dist

# Copilot runs a local plugin in place, so its files are replaced one by one.
.PHONY: plugin
plugin: build
	CGO_ENABLED=0 go run -trimpath ./internal/install/makeplugin "$(OUT)/bin" "$(OUT)/dist/plugin"
