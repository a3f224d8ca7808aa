.PHONY: example lint-typescript generate simulate guards build run test race lint vet dist drill

MODULES := $(dir $(wildcard go.mod */*/go.mod))
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST ?= dist
DIST_FLAGS ?= -trimpath
SHA256 = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

build: ## Build bin/onceward.
	CGO_ENABLED=0 go build -o bin/onceward ./cmd/onceward

run: build ## Start a server with this computer as its desktop.
	bin/onceward up

test: ## Run every test that this machine has the programs for, and list the rest.
	RAPID_SEED=$${RAPID_SEED:-1} go run ./test/summary -timeout 20m ./...

race: ## Run the quick tests, and those of PostgreSQL's adapter, under the race detector. Needs a C compiler.
	CGO_ENABLED=1 RAPID_SEED=$${RAPID_SEED:-1} go test -race -short -timeout 20m ./...
	CGO_ENABLED=1 RAPID_SEED=$${RAPID_SEED:-1} go test -race -timeout 20m ./adapters/postgres

drill: ## Run 10,000 real calls under 100 kills and a faulty network, on SQLite and PostgreSQL, and fill a disk.
	go test -count=1 -v -timeout 60m -run 'TestDrill|FullDisk' ./test/drill -calls 10000 -kills 100

NPM_CI = npm ci --prefer-offline --ignore-scripts --no-audit --no-fund
TYPESCRIPT_TOOLS = sdk/typescript/node_modules/.package-lock.json

$(TYPESCRIPT_TOOLS): sdk/typescript/package-lock.json
	cd sdk/typescript && $(NPM_CI)

example: build $(TYPESCRIPT_TOOLS) ## Start the example chat product. Needs Node.
	cd sdk/typescript && npm run build
	cd examples/chat && $(NPM_CI) && ONCEWARD_BINARY="$(CURDIR)/bin/onceward" npm start

lint-typescript: $(TYPESCRIPT_TOOLS) ## Run Biome on the TypeScript SDK and the example. Their tests run tsc.
	cd sdk/typescript && npm run lint

generate: $(TYPESCRIPT_TOOLS) ## Write sdk/openapi.json from the server's routes, and each SDK's types from that. Needs npm and Python.
	go test -vet=off -count=1 ./adapters/httpapi -run CheckedInOpenAPI -update
	cd sdk/typescript && npm run generate
	python3 sdk/python/generate.py

lint: ## Run golangci-lint on all code.
	set -e; for module in $(MODULES); do (cd $$module && golangci-lint run ./...); done

vet: ## Run go vet on all code, and on the binary's code for macOS and Windows.
	set -e; for module in $(MODULES); do go -C $$module vet ./...; done
	set -e; for os in darwin windows; do GOOS=$$os go vet ./cmd/onceward; done

dist: ## Build a static archive for each of PLATFORMS, and their checksums, in DIST.
	set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=onceward_$(VERSION)_$${os}_$$arch; \
		mkdir -p "$(DIST)/$$name"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build $(DIST_FLAGS) -o "$(DIST)/$$name/" \
			-ldflags '-s -w -X github.com/onceward/onceward/internal/cli.release=$(VERSION)' ./cmd/onceward; \
		cp -R LICENSE README.md CHANGELOG.md docs deploy "$(DIST)/$$name"; \
		tar -C "$(DIST)" -czf "$(DIST)/$$name.tar.gz" $$name; \
		rm -r "$(DIST)/$$name"; \
	done
	cd "$(DIST)" && $(SHA256) onceward_$(VERSION)_*.tar.gz > SHA256SUMS

simulate: ## Check the promises under 100,000 seeds of faults, on two cores.
	go test -c -o bin/simulation ./test/simulation
	printf '%s\n' 1 50001 | xargs -P 2 -n 1 bin/simulation -test.run Promises -test.v -seeds 50000 -first

guards: ## Remove guards one at a time, and see the simulation catch each.
	go test ./test/simulation -count=1 -timeout 30m -v -run Guard -guards

.PHONY: python-tools lint-python
python-tools: bin/python/ready ## Install what the Python package's tests and linters need, in bin/python. Needs Python 3.11.

bin/python/ready: sdk/python/requirements-dev.txt
	python3 -m venv --clear bin/python
	bin/python/bin/pip install --quiet uv==0.14.0
	bin/python/bin/uv pip install --quiet --system-certs --python bin/python --requirement $<
	touch $@

lint-python: python-tools ## Run ruff and strict mypy on the Python package.
	cd sdk/python && PATH="$(CURDIR)/bin/python/bin:$$PATH" && ruff check && ruff format --check && mypy

.PHONY: bench bench-headline
BENCH ?= .
RUN_BENCH = export CGO_ENABLED=0; go -C test/bench test -c -o ../../bin/bench . && cd test/bench && ../../bin/bench -test.run='^$$' -test.benchtime=1x

bench: ## Measure Onceward and its peers; BENCH picks benchmarks by name. Needs Linux, PostgreSQL and strace.
	$(RUN_BENCH) -test.bench='$(BENCH)' -test.skip=Headline $(BENCH_FLAGS)

bench-headline: ## Measure calls a second on SQLite, and end with their ratio to the fastest peer's.
	$(RUN_BENCH) -test.bench=Headline $(BENCH_FLAGS)
