.DEFAULT_GOAL := help
.PHONY: help run demo test e2e lint bench fuzz docs manifests image dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: ## Serve on localhost with the example catalog; needs no cluster
	@scripts/run.sh cargo run --locked --

demo: ## Apply the examples to a real API server on loopback, and show what happens
	@scripts/tools.sh install etcd kube-apiserver kubectl
	@cargo test --locked --test suite cluster::demo:: -- --nocapture --quiet

test: ## Run the tests; ROLEGATE_VERSIONS=oldest uses Kubernetes 1.29 and Helm 3
	@scripts/test.sh

e2e: ## Build the image, and test the chart on a real node; needs root
	@e2e/run.sh

lint: fuzz/Cargo.lock ## Check the code, scripts and dependencies; ADVISORIES=true adds the security advisories
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target --no-default-features -- -D warnings
	scripts/tools.sh run shellcheck --external-sources .ci/run scripts/*.sh e2e/*.sh
	scripts/tools.sh run cargo-deny --locked check licenses sources bans $(if $(filter true,$(ADVISORIES)),advisories)

bench: ## Measure beside OPA, CEL and conftest; SECTIONS="reviews check" picks some
	@scripts/tools.sh install etcd kube-apiserver opa conftest h2load time taskset prlimit
	cargo bench --locked --bench bench -- $(SECTIONS)

# The fuzz targets use the same versions of all dependencies as the product.
fuzz/Cargo.lock: Cargo.lock
	cp $< $@

FUZZ_TIME ?= 60
fuzz: fuzz/Cargo.lock ## Fuzz reviews and patterns for FUZZ_TIME seconds each; needs cargo-fuzz
	@for target in review pattern; do \
	  mkdir -p fuzz/corpus/$$target && \
	  cargo fuzz run --sanitizer none $$target fuzz/corpus/$$target fuzz/seeds/$$target -- \
	    -max_total_time=$(FUZZ_TIME) -timeout=10 || exit; \
	done

docs: ## Write docs/rules.md, docs/cli.md and the lists in the chart's schema from the code
	WRITE_DOCS=1 cargo test --locked --test suite reference_is_current

manifests: ## Render the plain manifests from the chart
	@scripts/render-manifests.sh

CARGO_PROFILE ?= release
IMAGE ?= rolegate:$(shell sed -n 's/^appVersion: //p' manifests/chart/Chart.yaml)
CONTAINER_TOOL ?= docker
image: ## Build the container image; takes IMAGE, PLATFORM (such as linux/arm64) and BUILD_IMAGE
	$(CONTAINER_TOOL) build --tag $(IMAGE) --build-arg CARGO_PROFILE=$(CARGO_PROFILE) \
	  $(if $(PLATFORM),--platform $(PLATFORM)) $(if $(BUILD_IMAGE),--build-arg BUILD_IMAGE=$(BUILD_IMAGE)) .

dist: ## Write the binary's archive, the packaged chart and their checksums into dist/
	cargo install --locked --path . --profile $(CARGO_PROFILE) --root target/installed --force
	scripts/dist.sh target/installed/bin/rolegate dist
