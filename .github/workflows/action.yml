name: The action judges the embedded client

on: [push, pull_request]

permissions:
  contents: read

jobs:
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          target: ${{ runner.temp }}/mcp-sampling/bin/mcp-sampling reference client
          options: --sampling-fail-on=hardening
