# This file is linted with actionlint, but its jobs have not run yet. docs/systems.md says what has run where.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The demo is also installed from this clone.
      - uses: actions/setup-python@v6
        with:
          # The last is python3, and .ci/run finds the newer one on PATH.
          python-version: |
            3.x
            3.11
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: bash .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm install --no-package-lock --no-audit --no-fund
        working-directory: tests/oracles
      - run: python -m pip install ".[test]"
      - run: python -m pytest -rs
