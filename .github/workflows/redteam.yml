name: Red team

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  redteam:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    defaults:
      run:
        shell: bash # for pipefail
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --release --locked
      - name: Attack the battery with today's seed
        run: |
          target/release/paritygate redteam parity-corpus/battery.jsonl \
            --seed "$(date +%Y%m%d)" --save bypasses.jsonl | tee redteam.txt
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: redteam
          path: |
            redteam.txt
            bypasses.jsonl
