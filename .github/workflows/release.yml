name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    uses: ./.github/workflows/test.yml

  linux:
    strategy:
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.system }}
    # A package runs on no system older than the one that built it.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: make deb
      - run: scripts/check-deb target/packages/*.deb
      - run: make static && cp target/release/status-linux-* target/packages
      - uses: actions/upload-artifact@v5
        with:
          name: linux-${{ runner.arch }}
          path: target/packages
          if-no-files-found: error

  macos:
    needs: linux
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v6
        with:
          pattern: linux-*
          merge-multiple: true
          path: target/release
      - run: make dmg
      - run: scripts/cask "$GITHUB_REPOSITORY" target/packages/*.dmg >target/packages/dotbar.rb
      - run: ruby -c target/packages/dotbar.rb
      - uses: actions/upload-artifact@v5
        with:
          name: macos
          path: target/packages
          if-no-files-found: error

  draft:
    needs: [test, linux, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: sha256sum -- * >"$RUNNER_TEMP/SHA256SUMS"
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./* "$RUNNER_TEMP/SHA256SUMS"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
