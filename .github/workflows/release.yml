name: Release

# A tag makes a draft release. A manual run only builds and checks. Nothing goes to a registry.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  MATURIN: maturin>=1.9.4,<2

jobs:
  build:
    name: build ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        # The Linux builds run in containers with an old C library, so that they load on old systems.
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, image: manylinux_2_28_x86_64 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, image: manylinux_2_28_aarch64 }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, image: musllinux_1_2_x86_64 }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm, image: musllinux_1_2_aarch64 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - name: Keep line ends as committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - if: matrix.image
        name: Build in the container
        env:
          IMAGE: quay.io/pypa/${{ matrix.image }}
        run: |
          docker run --rm -i -v "$PWD:/source" -w /source -e PLATFORM -e MATURIN "$IMAGE" bash -euo pipefail <<'SCRIPT'
          curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --profile minimal
          export PATH="$HOME/.cargo/bin:/opt/python/cp312-cp312/bin:$PATH"
          pip install "$MATURIN"
          ci/release/build "$PLATFORM"
          SCRIPT
      - if: ${{ !matrix.image }}
        uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: ${{ !matrix.image }}
        name: Build
        run: |
          pip install "$MATURIN"
          ci/release/build "$PLATFORM"
      - uses: actions/upload-artifact@v4
        with:
          name: build-${{ matrix.platform }}
          path: dist/release
          if-no-files-found: error

  assemble:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - if: github.ref_type == 'tag'
        name: The tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - uses: actions/download-artifact@v4
        with:
          pattern: build-*
          merge-multiple: true
          path: dist/release
      - name: One npm tarball, with the wasm and every addon
        run: |
          npm ci
          mv dist/release/*.node js/dist
          npm pack --ignore-scripts --pack-destination dist/release
      - name: The sdist and the crate
        run: |
          pipx run --spec "$MATURIN" maturin sdist --out dist/release
          cargo package --locked --package paritygate
          cp target/package/*.crate dist/release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release

  check:
    name: check ${{ matrix.platform }}
    needs: assemble
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: linux-x64-musl, runner: ubuntu-24.04 }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - name: Keep line ends as committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          sparse-checkout: ci/release
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: dist/release
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - if: ${{ !endsWith(matrix.platform, 'musl') }}
        run: ci/release/check "$PLATFORM"
      - if: endsWith(matrix.platform, 'musl')
        run: |
          docker run --rm -v "$PWD:/source" -w /source node:20-alpine \
            sh -c "apk add bash py3-pip && ci/release/check $PLATFORM"

  baseline:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ci/steps/scorer test

  draft:
    if: github.ref_type == 'tag'
    needs: [baseline, check]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum paritygate* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes paritygate* SHA256SUMS
