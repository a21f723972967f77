PREFIX ?= /usr/local
BIN ?= bin

# The commands are static, so one build runs on every node.
export CGO_ENABLED = 0

.PHONY: build demo test test-quick test-cluster generate install dist clean

build:
	go build -trimpath -ldflags '-s -w' -o $(BIN)/ ./cmd/...

demo: build
	go build -o $(BIN)/ ./examples/workload
	@PATH="$(abspath $(BIN)):$$PATH" examples/demo.sh

test: test-quick test-cluster

# -count=1: the tests build the commands themselves, out of sight of Go's cache.
test-quick:
	go test -count=1 $$(go list ./... | grep -v /tests/cluster$$)

# Given no package, go test shows what is printed as it comes, a test that is not run included.
test-cluster:
	cd tests/cluster && go test -count=1 -timeout 30m

generate:
	go run ./tools/generate

install: build
	packaging/install.sh $(BIN) '$(DESTDIR)$(PREFIX)' '$(PREFIX)'

dist: build
	packaging/dist.sh $(BIN) dist

clean:
	rm -rf bin dist demo-output
