PREFIX ?= /usr/local
BIN ?= bin

# jobmon and jobsum are static, so one build runs on every node.
export CGO_ENABLED = 0
# Tests too, so that they share what has been compiled.
export GOFLAGS += -trimpath

# The probe reads GPUs only with cgo, which it gets where C can be compiled for the target.
PROBE_CGO ?= $(shell unset CGO_ENABLED; [ "$$(go env CGO_ENABLED)" = 1 ] && \
	printf '\043include <dlfcn.h>\n' | $$(go env CC) -E - >/dev/null 2>&1 && echo 1 || echo 0)

.PHONY: build commands probe demo test test-quick test-cluster test-cluster-all test-advice test-programs test-race apidiff bench generate install dist clean

build: commands probe

commands:
	go build -ldflags '-s -w' -o $(BIN)/ ./cmd/jobmon ./cmd/jobsum

# NVML's symbols must be bound late, whatever the toolchain's default. Its binding wraps deprecated calls too.
probe:
	CGO_ENABLED=$(PROBE_CGO) CGO_CFLAGS="$$(go env CGO_CFLAGS) -Wno-deprecated-declarations" \
		go build -ldflags '-s -w -extldflags -Wl,-z,lazy' -o $(BIN)/ ./cmd/jobmon-probe
	@[ $(PROBE_CGO) = 1 ] || echo 'jobmon-probe was built without cgo, and so has no GPU support' >&2

demo: build
	go build -o $(BIN)/ ./examples/workload
	@PATH="$(abspath $(BIN)):$$PATH" examples/demo.sh

# CI sets this to test-race.
QUICK ?= test-quick

test: $(QUICK) test-cluster

# Packages with no tests are left out, which spares the race detector a slow build of NVML's binding.
QUICK_TESTS = $$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./... | grep -vE '/tests/(cluster|programs)$$')

# -count=1: the tests build the commands themselves, out of sight of Go's cache. Most of them wait more than they compute.
test-quick:
	go test -count=1 -parallel 4 $(QUICK_TESTS)

# These compute for minutes under the race detector. The command tests run the same code under it.
BULK_TESTS = ./summary ./internal/view/report ./tests/verdicts

# The same tests, with jobmon and jobsum built for the race detector too. The linter has run vet.
test-race:
	go test -vet=off -count=1 $(BULK_TESTS)
	CGO_ENABLED=1 go test -race -vet=off -count=1 -parallel 4 -timeout 20m $$(echo "$(QUICK_TESTS)" | grep -vxF "$$(go list $(BULK_TESTS))")

# Given no package, go test shows what is printed as it comes, a test that is not run included.
test-cluster:
	cd tests/cluster && go test -count=1 -timeout 30m

# Every scenario on every version of Slurm.
test-cluster-all:
	cd tests/cluster && JOBMON_TEST_SLOW=1 go test -count=1 -timeout 3h

# Real workloads on the cluster, each run again as jobsum advises. It needs Node.js, and two idle CPUs.
test-advice:
	tests/programs/packages.sh default-jdk-headless snakemake
	cd tests/cluster && JOBMON_TEST_ADVICE=1 go test -count=1 -parallel 1 -timeout 90m -run TestAdvice -v

# Real MPI, OpenMP and Python programs, one at a time. They need two idle CPUs.
test-programs:
	tests/programs/packages.sh
	cd tests/programs && go test -count=1 -parallel 1 -timeout 60m

apidiff:
	tools/apidiff.sh

# Each is run even if one before it misses a target.
bench:
	status=0; for part in . reading history calls; do go run ./bench/$$part || status=1; done; exit $$status

generate:
	go run ./tools/generate

install: build
	packaging/install.sh $(BIN) '$(DESTDIR)$(PREFIX)' '$(PREFIX)'

dist: commands
	packaging/dist.sh $(BIN) dist

clean:
	rm -rf bin dist demo-output
