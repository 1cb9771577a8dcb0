# Keeps the Snowflake driver from probing cloud metadata addresses, in any program that a target starts.
export SNOWFLAKE_DISABLE_PLATFORM_DETECTION := true

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME  ?= 30s
SEED      ?= 1

# With CGO_ENABLED=0, the tag leaves out the driver's native library, which static binaries cannot load.
STATIC    = -tags minicore_disabled
STAMP     = -X main.version=$(VERSION)
SHA256SUM = $(shell command -v sha256sum || echo shasum -a 256)
TOOL_PATH = PATH="$(CURDIR)/.tools/bin:$$PATH"

# DuckDB allocates a buffer for each column in each step of a statement. Keeping them saves a tenth of the tests' time.
test sweep race: export DUCKDB_JE_MALLOC_CONF = tcache_max:1048576,tcache_nslots_large:2000,cache_oblivious:false

.PHONY: build test demo install dist lint sweep race fuzz help

build: ## Build bin/histmig, and the local stand-in bin/snowsim (needs a C compiler)
	CGO_ENABLED=0 go build $(STATIC) -ldflags "$(STAMP)" -o bin/ ./cmd/histmig
	go build -o bin/ ./cmd/snowsim

# No result is cached, since go test does not know that the scenarios depend on the binary that they build.
test: ## Run the tests, which start the stand-in themselves; SEED=7 takes another sample of cuts
	@echo "The sample of cuts is chosen by SEED=$(SEED)."
	HISTMIG_TEST_SEED=$(SEED) go test -count=1 -timeout 60m ./...

demo: build ## Show a deploy, a dropped column, a report, an auditor's question and a forgery, on the stand-in
	@PATH="$(CURDIR)/bin:$$PATH" bin/snowsim --days 365 --start 2027-01-13T14:20:00Z -- sh internal/scenario/demo.sh

install: ## Install histmig into GOBIN, by default ~/go/bin
	CGO_ENABLED=0 go install $(STATIC) -ldflags "$(STAMP)" ./cmd/histmig

dist: ## Pack a static histmig for each of PLATFORMS into dist/, with checksums
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=histmig_$(subst /,-,$(VERSION))_$${os}_$$arch; \
		echo "dist/$$name.tar.gz"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build $(STATIC) -trimpath -ldflags "-s -w $(STAMP)" \
			-o "dist/$$name/" ./cmd/histmig; \
		cp -R $(wildcard README.md LICENSE*) docs migrations "dist/$$name/"; \
		rm "dist/$$name"/migrations/*.go; \
		tar -C dist -czf "dist/$$name.tar.gz" "$$name"; \
		rm -r "dist/$$name"; \
	done
	cd dist && $(SHA256SUM) *.tar.gz > SHA256SUMS

lint: ## Run go vet, golangci-lint and actionlint (from .tools/bin or PATH)
	go vet -tags live,outside,bench ./...
	$(TOOL_PATH) golangci-lint run ./...
	$(TOOL_PATH) actionlint docs/examples/github-*.yml

sweep: ## Cut each command that writes off at every statement, run every script in both result formats, and take 100 random walks
	go test ./internal/scenario -sweep -count=1 -timeout 240m

race: ## Run the tests under the race detector
	HISTMIG_TEST_SEED=$(SEED) go test -race -count=1 -timeout 180m ./...

.PHONY: bench
bench: ## Measure histmig beside its peers, which takes hours; PART=weekly runs one part
	go test -tags bench ./internal/scenario/bench -run '^$$' -bench 'Targets/$(PART)' -benchtime 1x -timeout 4h

# Left to itself, Go spends up to a minute shrinking each new input.
fuzz: ## Run each fuzz target for FUZZTIME
	@grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' cmd internal | while IFS=': ' read -r file _ target; do \
		echo "$$target"; \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 50x || exit; \
	done

# The tests are a program of their own, so that no result is cached and a signal reaches them, not the go command.
.PHONY: test-live test-live-short
test-live: ## Test in a scratch schema of the account that the SNOWFLAKE_* variables or connection file name; costs credits
	CGO_ENABLED=0 go test -c -tags live,minicore_disabled -o bin/live.test ./internal/scenario/live
	bin/live.test -test.v -version "$(VERSION)" $(LIVE_FLAGS)

test-live-short: LIVE_FLAGS = -test.short
test-live-short: test-live ## The same in about five minutes, with the task's body first and only the logins copied

READERS = $(CURDIR)/.tools/readers
OUTSIDE = internal/scenario/outside

.PHONY: test-outside
test-outside: .tools/readers/installed ## Have sqlglot and Snowflake's Python connector read histmig's SQL, and DuckDB an export (needs micromamba)
	"$(READERS)/bin/ruff" check --no-cache $(OUTSIDE)
	"$(READERS)/bin/ruff" format --no-cache --diff $(OUTSIDE)
	"$(READERS)/bin/python" -m mypy --strict --cache-dir "$(READERS)/mypy-cache" $(OUTSIDE)
	go test -tags outside -count=1 -v ./$(OUTSIDE) -python "$(READERS)/bin/python"

.tools/readers/installed: $(OUTSIDE)/packages.txt
	@command -v micromamba >/dev/null || { echo "Install micromamba, which fetches the packages in $<." >&2; exit 1; }
	rm -rf "$(READERS)"
	micromamba create --yes --quiet --prefix "$(READERS)" --override-channels --channel conda-forge --file $<
	touch $@

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
