# GOOS, GOARCH and GOARM choose the target, as they do for go build.
BIN     ?= bin
PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' 2>/dev/null | sed 's/^v//' | grep . || echo 0.1.0)

export CGO_ENABLED := 0

# nodynamic keeps the HEIC decoder from loading a system library, so that the programs stay static.
GO_TAGS  := -tags nodynamic
GO_BUILD := go build $(GO_TAGS) -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
EXE       = $(shell go env GOEXE)

.PHONY: build test install clean

build:
	$(GO_BUILD) -o "$(BIN)/glimpse$(EXE)" ./firmware
	$(GO_BUILD) -o "$(BIN)/glimpse-tools$(EXE)" ./tools

test:
	go test $(GO_TAGS) ./...

.PHONY: demo
demo: build
	rm -rf out/demo
	"$(BIN)/glimpse-tools" demo out/demo $(if $(FACES),--faces "$(FACES)")
	"$(BIN)/glimpse-tools" pack out/demo/gallery.csv -o out/demo/site.glm
	"$(BIN)/glimpse" run --model out/demo/site.glm --source out/demo/walk.mjpeg
	"$(BIN)/glimpse" snapshot --model out/demo/site.glm --source out/demo/group.mjpeg -o out/demo/result.png

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 "$(BIN)/glimpse" "$(BIN)/glimpse-tools" "$(DESTDIR)$(PREFIX)/bin"

clean:
	rm -rf bin dist out

# make dist-linux-arm64, and so on, builds one part of a release.
BOXES   := $(addprefix dist-linux-,amd64 arm64 armv7)
LAPTOPS := dist-darwin-amd64 dist-darwin-arm64 dist-windows-amd64
.PHONY: dist $(BOXES) $(LAPTOPS)

dist: $(BOXES) $(LAPTOPS)
	cd dist && sha256sum glimpse* > SHA256SUMS

$(BOXES): dist-linux-%:
	GOOS=linux GOARCH=$(*:armv7=arm) GOARM=7 $(MAKE) build BIN=out/linux-$*
	tools/dist/package $* $(VERSION) out/linux-$*

$(LAPTOPS): dist-%:
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) \
		$(GO_BUILD) -o dist/glimpse-tools_$(VERSION)_$(subst -,_,$*)$(if $(findstring windows,$*),.exe) ./tools

LLVM_MCA ?= llvm-mca-19

.PHONY: generate mca

# Writes kernels/z*, the assembly and its dispatch.
generate:
	go run -C kernels/gen .

# Estimates the ARM inner loops of the matrix product.
mca:
	go run -C kernels/gen ./estimate $(LLVM_MCA) ..

.PHONY: bench bench-go

# Times whole processes. BENCH=-quick takes the default method only, and BENCH="-only identify" some rows.
bench: build
	go run $(GO_TAGS) ./tools/bench -bin "$(BIN)" $(BENCH)

# Times the parts, one package at a time.
bench-go:
	go test $(GO_TAGS) -p 1 -run '^$$' -bench . -benchmem ./...

.PHONY: papers

# Reruns the papers' experiments on the protocols in PROTOCOLS=DIR. ONLY="methods layers" picks some.
papers:
	go run $(GO_TAGS) ./tools/papers "$(PROTOCOLS)" $(ONLY)
