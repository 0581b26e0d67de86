name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  systems:
    name: Unit and host suites on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    env:
      TILLER_EDITOR: desktop
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Let bubblewrap make user namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - id: build
        run: npm run build
      - run: npm run test:unit
      - name: Host suite
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} npm run test:host

  everything:
    name: npm test
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install bubblewrap and Redis
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap redis-server
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: npm run package -- all
