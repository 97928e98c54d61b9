# For .github/workflows: fails a pull request whose model outgrows size.json, and shows the table on the run's page.
name: Firmware size
on: pull_request

jobs:
  size:
    runs-on: self-hosted # or any runner that has scalyc on its PATH
    steps:
      - uses: actions/checkout@v4
      - run: make --silent size-check >> "$GITHUB_STEP_SUMMARY"
