# These targets need Go, and one of micromamba, mamba and conda.

ENV := $(CURDIR)/.env
IN_ENV := PATH="$(ENV)/bin:$$PATH" CONDA_PREFIX="$(ENV)" EIGENPAD_PYTHON="$(ENV)/bin/python"
# npm writes this file last.
NODE_MODULES := install/lite/node_modules/.package-lock.json

export CGO_ENABLED := 0

.PHONY: build env lab site dist test test-thorough test-next-go test-compiler test-modules test-arm64 test-dist
.PHONY: test-vectors race race-quick precompile lint bench cuda-env gpu-bundle gpu-rehearsal

build:
	go build -o bin/eigenpad ./cmd/eigenpad

env:
	@install/setup.sh

# With this, `make test` also checks the CUDA backend. It needs g++, and no GPU.
cuda-env:
	@install/setup.sh .cache/cuda install/cuda-test.yml

gpu-bundle:
	install/gpu-bundle/pack.sh

# The whole bundle on the test double, which takes minutes. The report is in dist/gpu-rehearsal.
gpu-rehearsal: env cuda-env gpu-bundle
	$(IN_ENV) install/gpu-bundle/rehearse.sh

# Pass options to JupyterLab as in: make lab LAB_FLAGS=--no-browser
lab: env build
	$(IN_ENV) bin/eigenpad install --prefix "$(ENV)"
	$(IN_ENV) JUPYTER_PREFER_ENV_PATH=1 jupyter lab notebooks \
		--MappingKernelManager.default_kernel_name=eigenpad --LatexExporter.template_name=eigenpad \
		$$([ "$$(id -u)" = 0 ] && echo --allow-root) $(LAB_FLAGS)

$(NODE_MODULES): install/lite/package-lock.json | env
	cd install/lite && $(IN_ENV) npm ci

# Modules for cells to import are given as in: make site MODULES="github.com/google/uuid@v1.6.0"
site: env $(NODE_MODULES)
	$(IN_ENV) install/lite/build.sh dist/site $(MODULES)

# Archives for every platform. Options are as in: make dist VERSION=v1.2.0 PLATFORMS=linux/amd64
VERSION ?= $(shell git describe --tags --always --dirty)
dist:
	go run ./install/dist -o dist/archives -version "$(VERSION)" $(PLATFORMS)

# Apart from `make test`, since each platform takes a minute to compile.
test-dist: env dist
	$(IN_ENV) PLATFORMS="$(PLATFORMS)" python -m pytest tests/archives.py

test: env $(NODE_MODULES)
	$(IN_ENV) go test -vet=off -timeout 20m ./...
	$(IN_ENV) python -m pytest

# Every dtype on the slow devices too.
test-thorough: env
	$(IN_ENV) EIGENPAD_THOROUGH=1 go test -count 1 -timeout 30m ./cuda/internal/gpu ./internal/remote

# The go command fetches this release itself.
NEXT_GO := GOTOOLCHAIN=go1.27.3 EIGENPAD_COMPILE=all go test -vet=off
NEXT_GO_PACKAGES := ./kernel/internal/forge ./kernel/internal/symbols/gen ./kernel/internal/lower ./kernel/internal/cell

test-next-go: env
	$(IN_ENV) $(NEXT_GO) -skip 'WebAssembly|GeneratedPrograms' $(NEXT_GO_PACKAGES)

# The long checks of the compiler: Go's own test programs, many generated ones, and minutes of constant collection.
test-compiler: env
	for mode in off auto all; do \
		$(IN_ENV) EIGENPAD_COMPILE=$$mode go test -count 1 -timeout 30m ./kernel/internal/cell \
			-skip WebAssembly -toolchain -programs 1000 -seed 1000 || exit; \
	done
	$(IN_ENV) GODEBUG=clobberfree=1 go test -count 1 ./kernel/internal/cell -run SurvivesTheCollector -stress 3m
	$(IN_ENV) go test -count 1 ./kernel/internal/export -corpus

# The tests of some popular modules, in a notebook and under go test. It fetches them.
test-modules:
	go test -count 1 -timeout 30m -v ./kernel/internal/cell -run PopularModules -suites

# On another processor, this needs Debian's qemu-user and libc6-arm64-cross.
test-arm64:
	GOARCH=arm64 go test -c -o $(CURDIR)/.cache/cell-arm64.test ./kernel/internal/cell
	cd kernel/internal/cell && EIGENPAD_COMPILE=all \
		qemu-aarch64 -L /usr/aarch64-linux-gnu $(CURDIR)/.cache/cell-arm64.test -test.skip WebAssembly

# The vector kernels: many arguments of each function, then the conformance suite on NEON and on SIMD128.
# It needs what test-arm64 needs.
test-vectors: env
	go test -count 1 ./internal/host/simd -run 'Functions|Operators' -samples 50000
	GOARCH=arm64 go test -count 1 -timeout 30m -exec 'qemu-aarch64 -L /usr/aarch64-linux-gnu' \
		-skip 'WebAssembly|Current|CPU|Contract|NumPy' ./internal/host/simd ./internal/host/fourier \
		./internal/host/portable ./internal/conformance
	$(IN_ENV) go test -count 1 ./internal/conformance -run WebAssembly -whole-suite-in-wasm

RACE := $(IN_ENV) CGO_ENABLED=1 EIGENPAD_COMPILE=auto go test -race -vet=off -timeout 30m
# These exhaust the stack or the memory on purpose, which under the detector takes gigabytes or aborts.
# One races on a map, and the detector's report can break into the runtime's.
# The first name is anchored, since a partial match would keep a longer one from being skipped whole.
UNFIT_FOR_RACE := Cases$$/auto/.*-recursion$$|Transcripts/auto/what_would_end|CrashesAreExplained/(memory|map)

race: env
	$(RACE) -skip '$(UNFIT_FOR_RACE)' ./...

CONCURRENT := ./kernel ./kernel/internal/cell ./kernel/internal/dispatch ./kernel/internal/worker ./kernel/internal/zmq \
	./internal/measure ./internal/offload ./internal/remote ./internal/host/dense
PARTLY_CONCURRENT := ./internal/conformance ./internal/remote ./display ./cuda/internal/gpu

# The code that shares state between goroutines, without the long numerical tests.
race-quick: env
	$(RACE) -skip '$(UNFIT_FOR_RACE)|WebAssembly|SlowSubscriber|GeneratedPrograms|TestConformance|FirstRelease' $(CONCURRENT)
	$(RACE) -run '^Test(CPU|Conformance)$$/^Concurrent$$|Live|Progress|Interact|Collections|Exhaustion|FreeDuring' $(PARTLY_CONCURRENT)

# Compiles what test-next-go and race-quick will run, so that it can be done while something else waits.
precompile:
	$(NEXT_GO) -exec true $(NEXT_GO_PACKAGES)
	$(RACE) -exec true $(CONCURRENT) $(PARTLY_CONCURRENT)

lint: env $(NODE_MODULES)
	@unformatted=$$(gofmt -l $$(git ls-files -co --exclude-standard '*.go')); \
		[ -z "$$unformatted" ] || { echo "gofmt would change:" $$unformatted; exit 1; }
	go vet ./...
	$(IN_ENV) golangci-lint run
	GOOS=js GOARCH=wasm go vet -tags compiler ./cmd/eigenpad-wasm ./internal/remote ./internal/host/simd \
		$(addprefix ./kernel/internal/,webworker symbols native modules)
	cd install/lite && $(IN_ENV) npm run --silent lint
	$(IN_ENV) ruff check
	$(IN_ENV) ruff format --check
	$(IN_ENV) mypy
	$(IN_ENV) shellcheck .ci/run $$(git ls-files -co --exclude-standard '*.sh')

bench: site
	$(IN_ENV) go run ./bench/linalg
	go test ./kernel/internal/cell -run NONE -bench AgainstYaegi -benchtime 10x
	for script in bench/*.py; do $(IN_ENV) python "$$script" || exit; done
	for script in bench/programs/*.py; do $(IN_ENV) python "$$script" || exit; done
