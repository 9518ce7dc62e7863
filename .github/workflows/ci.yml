name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 3 * * 1"

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        # Other releases of the backends are tried once a week.
        command: ${{ fromJSON(github.event_name == 'schedule' && '[".ci/versions oldest", ".ci/versions newest"]' || '[".ci/run"]') }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      ARRAY_API_TESTS_DIR: ${{ github.workspace }}/.venv/array-api-tests
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: data-apis/array-api-tests
          ref: 55fcc60179efa2680ddd6cd926ddf17b83530e2b
          submodules: true
          path: .venv/array-api-tests
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        if: contains(matrix.command, 'versions')
      - run: ${{ matrix.command }}
