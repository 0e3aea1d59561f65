SHELL := bash
.SHELLFLAGS := -euo pipefail -c
MAKEFLAGS += --no-print-directory
.DEFAULT_GOAL := build

export CGO_ENABLED := 0
# Binaries name no path of the builder's, and every clone shares one build cache.
export GOFLAGS := -trimpath $(shell go env GOFLAGS)

PACKAGES := ./... ./test/...
MODULES := . test scripts/tools scripts/tools/golangci-lint
SUITES := $(notdir $(patsubst %/,%,$(wildcard test/e2e/*/)))
ARCHITECTURES := amd64 arm64
AGENTS := $(ARCHITECTURES:%=bin/tutti-agent-linux-%)
ARCHITECTURE := $(shell go env GOHOSTARCH)
TUTTI_ARCHITECTURES := $(ARCHITECTURE)
PREFIX ?= /usr/local
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --match 'v[0-9]*' 2>/dev/null || echo 0.0.0))
RELEASE_FLAGS = -ldflags '-s -w -X github.com/tutti-tosca/tutti/pkg/version.release=$(VERSION)'
PROTO_TOOLS := $(addprefix bin/tools/,buf protoc-gen-go protoc-gen-go-grpc protoc-gen-grpc-gateway protoc-gen-openapiv2)

.PHONY: build
build: ## Build bin/tutti and the services' binaries
	go build -o bin/ ./services/...

.PHONY: agents
agents: $(AGENTS) ## Build small static agents to install on other machines, as bin/tutti-agent-linux-ARCH

.PHONY: install
install: bin/tutti-linux-$(ARCHITECTURE) agents bin/share ## Install tutti, its agents, manual and examples under PREFIX
	bash scripts/install.sh '$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))' $< $(AGENTS)

.PHONY: dist
dist: $(TUTTI_ARCHITECTURES:%=bin/tutti-linux-%) agents bin/share ## Write archives and Debian packages to dist/ (needs dpkg-deb)
	bash scripts/dist.sh '$(VERSION)' '$(TUTTI_ARCHITECTURES)' '$(ARCHITECTURES)'

.PHONY: image
image: build bin/tools/nats-server ## Build the container image tutti:local, or IMAGE=name, on BASE=image if given
	tar -c -C deploy Dockerfile -C ../bin $(notdir $(wildcard services/*/cmd/*)) tools/nats-server \
		| docker build --tag '$(or $(IMAGE),tutti:local)' --build-arg 'BASE=$(or $(BASE),scratch)' -

.PHONY: demo
demo: build ## Deploy examples/hello, show its result and remove it again
	@bash scripts/demo.sh

.PHONY: test
test: ## Run the tests that need nothing but Go and bash
	go test $(PACKAGES)

# Suites mostly wait, so two run at once. What they share is built first.
.PHONY: e2e
e2e: build bin/tools/nats-server ## Run the end-to-end suites, or with SUITE=name only that one
	$(if $(filter-out $(SUITES),$(SUITE)),$(error there is no suite "$(SUITE)"; the suites are: $(SUITES)))
	go test -v -tags e2e -count 1 -p 2 -timeout 20m $(addprefix ./test/e2e/,$(or $(SUITE),$(SUITES)))

.PHONY: bench
bench: ## Run the benchmarks, or with BENCH=pattern only those (needs python3)
	go test -tags e2e -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 9x -timeout 1h ./test/bench

.PHONY: lint
lint: lint-go lint-proto lint-modules lint-shell lint-python lint-js ## Run every static check (needs shellcheck, flake8, mypy, eslint and tsc)

.PHONY: lint-go
lint-go: bin/tools/golangci-lint
	go vet -tags e2e $(PACKAGES)
	bin/tools/golangci-lint run --build-tags e2e $(PACKAGES)

.PHONY: lint-proto
lint-proto: $(PROTO_TOOLS)
	bin/tools/buf lint
	bin/tools/buf format --diff --exit-code
	rm -rf bin/generated
	bin/tools/buf generate --output bin/generated
	diff -ru pkg/gen bin/generated/pkg/gen
	diff -ru pkg/jsonapi/gen bin/generated/pkg/jsonapi/gen

.PHONY: lint-modules
lint-modules:
	for module in $(MODULES); do GOWORK=off go -C "$$module" mod tidy -diff; done
	GOWORK=off go build ./...

.PHONY: lint-shell
lint-shell:
	find . -name '*.sh' -not -path './bin/*' -not -path '*/testdata/*' -exec shellcheck .ci/run {} +

# Ansible ships no type annotations.
.PHONY: lint-python
lint-python:
	flake8 --max-line-length 120 pkg
	mypy --strict --ignore-missing-imports --allow-subclassing-any --cache-dir bin/mypy pkg/runner/ansible

# A Node that is not Debian's does not look where Debian keeps eslint's modules.
.PHONY: lint-js
lint-js:
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix pkg/console/static
	tsc --noEmit --allowJs --checkJs --strict --noUnusedLocals --noUnusedParameters --noImplicitReturns \
		--target es2022 --moduleResolution node --lib es2022,dom,dom.iterable pkg/console/static/*.js

.PHONY: format
format: bin/tools/golangci-lint bin/tools/buf ## Format the Go and protobuf sources
	bin/tools/golangci-lint fmt
	bin/tools/buf format --write

.PHONY: generate
generate: $(PROTO_TOOLS) ## Regenerate pkg/gen and the OpenAPI document from proto/
	bin/tools/buf generate --clean

.PHONY: tidy
tidy: ## Tidy every go.mod
	for module in $(MODULES); do GOWORK=off go -C "$$module" mod tidy; done

.PHONY: clean
clean: ## Remove everything that was built
	rm -rf bin dist

.PHONY: help
help: ## List these targets
	@sed -n 's/^\([a-z0-9]*\):.*## /\1 /p' Makefile | while read -r target text; do printf '%-10s%s\n' "$$target" "$$text"; done

# Go knows best whether a program is current, so it is always asked.
.PHONY: always
bin/tutti-agent-linux-%: always
	GOOS=linux GOARCH=$* go build $(RELEASE_FLAGS) -o $@ ./services/agent/cmd/tutti-agent

bin/tutti-linux-%: always
	GOOS=linux GOARCH=$* go build $(RELEASE_FLAGS) -o $@ ./services/cli/cmd/tutti

bin/share: always
	rm -rf $@
	go run ./scripts/manual $@ '$(VERSION)'

# Each tool module stays outside go.work, so that its dependencies move neither
# Tutti's nor another tool's. buf takes minutes to optimise, and runs for seconds.
$(PROTO_TOOLS): scripts/tools/go.mod scripts/tools/go.sum
	GOWORK=off go -C scripts/tools build -gcflags 'all=-N -l -dwarf=false' -gcflags 'std=' -o '$(CURDIR)/bin/tools/' tool

bin/tools/golangci-lint: scripts/tools/golangci-lint/go.mod scripts/tools/golangci-lint/go.sum
	GOWORK=off go -C scripts/tools/golangci-lint build -o '$(CURDIR)/bin/tools/' tool

# The end-to-end suites run the version of nats-server that tutti embeds.
bin/tools/nats-server: go.mod go.sum
	go build -o $@ github.com/nats-io/nats-server/v2
