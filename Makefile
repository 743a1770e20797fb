# Everything here needs only Go and git. The tests that start the real Copilot
# CLI also need npm, and skip without it.

PREFIX ?= ~/.local
OUT ?= .
# Not every shell expands a ~ after =. HOME is left to the recipe's shell, which takes it as text.
override PREFIX := $(patsubst ~/%,$$HOME/%,$(PREFIX))
override OUT := $(patsubst ~/%,$$HOME/%,$(OUT))
CACHE ?= $(shell go env GOCACHE)/../gustlock
GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT = $(CACHE)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
GORELEASER_VERSION := v2.11.2
GORELEASER_HOME = $(CACHE)/goreleaser-$(GORELEASER_VERSION)-env
GORELEASER ?= $(GORELEASER_HOME)/bin/goreleaser

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS = -s -w -X github.com/gustlock/gustlock/internal/command.version=$(VERSION)

EXE := $(shell go env GOEXE)
PROGRAMS := $(notdir $(wildcard cmd/*))
EXTENSIONS := $(sort gustlock $(notdir $(patsubst %/,%,$(dir $(wildcard extensions/*/*.go)))))
HISTORY_EXTENSIONS := gustlock conversation-capture

.PHONY: build install uninstall test lint fuzz bench clean

# Without cgo the programs are static, and start sooner.
build:
	CGO_ENABLED=0 go build -trimpath -ldflags='$(LDFLAGS)' -o "$(OUT)/bin/" ./cmd/...
	@rm -rf "$(OUT)/dist/extensions"
	@for name in $(EXTENSIONS); do \
		folder="$(OUT)/dist/extensions/$$name"; \
		mkdir -p "$$folder" && cp shim/extension.mjs "$(OUT)/bin/gustlock$(EXE)" "$$folder/" || exit; \
	done
	@for name in $(HISTORY_EXTENSIONS); do cp "$(OUT)/bin/gustlock-history$(EXE)" "$(OUT)/dist/extensions/$$name/" || exit; done

# GoReleaser has no loops. This sed script repeats each line that holds @LIST@, once for each name in that list.
repeat = /@$(1)@/{h;$(foreach name,$($(1)),g;s/@$(1)@/$(name)/p;)d;}

# Archives for every system, or for one: make dist TARGET=linux_amd64
# GoReleaser has no flag for one target, and knows no commit in a clone without a remote, so both come from here.
# With parallel builds the order of the files in an archive would vary.
.PHONY: dist
dist:
	@command -v "$(GORELEASER)" >/dev/null || if command -v micromamba >/dev/null; then \
		micromamba create -qy -p "$(GORELEASER_HOME)" --override-channels -c conda-forge goreleaser=$(GORELEASER_VERSION:v%=%); \
	else \
		GOBIN="$(GORELEASER_HOME)/bin" go install github.com/goreleaser/goreleaser/v2@$(GORELEASER_VERSION); \
	fi
	@mkdir -p dist/completions
	@for name in $(filter-out gustlock-history,$(PROGRAMS)); do \
		for pair in bash:$$name.bash zsh:_$$name fish:$$name.fish powershell:$$name.ps1; do \
			CGO_ENABLED=0 go run -trimpath ./cmd/$$name completion $${pair%:*} >dist/completions/$${pair#*:} || exit; \
		done; \
	done
	@sed -e '$(call repeat,EXTENSIONS)' -e '$(call repeat,HISTORY_EXTENSIONS)' \
		$(if $(TARGET),-e 's/targets: .*/targets: [$(TARGET)]/') .goreleaser.yaml | \
		VERSION='$(or $(VERSION),devel)' STAMP='$(LDFLAGS)' \
		COMMIT_TIME=$$(git log -1 --format=%ct 2>/dev/null || echo 946684800) \
		COMMIT_DATE=$$(git log -1 --format=%cI 2>/dev/null || echo 2000-01-01T00:00:00Z) TZ=UTC \
		"$(GORELEASER)" release --snapshot --clean --parallelism 1 --timeout 2h --config -

# Other projects have a curator too.
IS_OURS = grep -qs github.com/gustlock/gustlock "$(PREFIX)/bin/$$name"

# A program that is running can be renamed over, but not written to.
install: build
	@mkdir -p "$(PREFIX)/bin"
	@for name in $(PROGRAMS:=$(EXE)); do \
		if { [ -e "$(PREFIX)/bin/$$name" ] || [ -L "$(PREFIX)/bin/$$name" ]; } && ! $(IS_OURS); then \
			printf '%-13s%s\n' kept "$(PREFIX)/bin/$$name, which is another program; ours is $(OUT)/bin/$$name"; continue; \
		fi; \
		cp "$(OUT)/bin/$$name" "$(PREFIX)/bin/.$$name.new" && mv -f "$(PREFIX)/bin/.$$name.new" "$(PREFIX)/bin/$$name" || exit; \
		printf '%-13s%s\n' installed "$(PREFIX)/bin/$$name"; \
	done
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo "Add $(PREFIX)/bin to your PATH to run gustlock by name.";; esac
	@"$(OUT)/bin/gustlock" install $(INSTALL_FLAGS)
	@echo
	@"$(OUT)/bin/gustlock" doctor

uninstall:
	@name=gustlock$(EXE); if $(IS_OURS); then "$(PREFIX)/bin/$$name" uninstall; fi
	@for name in $(PROGRAMS:=$(EXE)); do \
		if $(IS_OURS); then rm -f "$(PREFIX)/bin/$$name" && printf '%-13s%s\n' removed "$(PREFIX)/bin/$$name" || exit; fi; \
	done

test:
	@command -v npm >/dev/null || echo "npm is not on PATH: the tests that need the real Copilot CLI skip, unless it is in the cache."
	go test -timeout 30m ./...

lint:
	go build ./...
	go vet ./...
	for system in windows darwin; do \
		export GOOS=$$system CGO_ENABLED=0; go build -trimpath ./... && go vet -trimpath ./... || exit; \
	done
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
	@printf 'To install it: copilot plugin marketplace add "%s" && copilot plugin install gustlock@gustlock\n' "$(OUT)/dist/plugin"
