name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install pytest
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --locked
      - name: Test what is different on this system
        if: runner.os != 'Linux'
        run: pytest tests/platforms
        env:
          PHASEGATE_BIN: target/debug/phasegate${{ runner.os == 'Windows' && '.exe' || '' }}
      # These tests are written for Unix paths and tools.
      - if: runner.os != 'Windows'
        run: cargo test --locked
