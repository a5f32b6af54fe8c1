# This workflow passes actionlint, but it has not been run on GitHub, and the tests have not been run on a Mac.
name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The upgrade tests run an earlier release, which they take from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: "20.19"
      - name: Allow user namespaces, which Codex's sandbox and the fault tests use
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # Tests that need Linux say that they were skipped.
  macos:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The upgrade tests run an earlier release, which they take from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: npm test
