name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # xcode-27 is the image that runs macOS 27.
        system: [ubuntu-24.04, macos-15, xcode-27]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Let scripts/isolated make its namespaces, which Ubuntu's AppArmor forbids
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test
      - name: Build the bundle, start it, and let it check itself
        if: ${{ !cancelled() && runner.os == 'macOS' }}
        run: make run && ~/Applications/Dotbar.app/Contents/MacOS/status selftest --app
      - run: make lint
        if: ${{ !cancelled() }}
