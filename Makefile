.PHONY: build run test lint

build: ## Build bin/onceward.
	CGO_ENABLED=0 go build -o bin/onceward ./cmd/onceward

run: build ## Start a server with this computer as its desktop.
	bin/onceward up

test: ## Run every test that this machine has the programs for.
	go test ./...

lint: ## Run golangci-lint on all code.
	golangci-lint run ./...
