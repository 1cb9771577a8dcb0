# Fails when an archive has stopped or fallen behind. Writes nothing.
# Copy to .github/workflows/. The set-up is described in histmig's docs/setup.md.
name: histmig check

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  id-token: write # histmig signs in with the job's ID token

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        env: [dev, prod]
    timeout-minutes: 15
    runs-on: ubuntu-latest
    environment: read-${{ matrix.env }}
    env:
      HISTMIG_ENV: ${{ matrix.env }}
      SNOWFLAKE_USER: HISTMIG_CI_READER
      SNOWFLAKE_ROLE: HISTMIG_READER
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: ./.github/actions/install-histmig
        with:
          repository: ${{ vars.HISTMIG_REPOSITORY }}
          token: ${{ secrets.HISTMIG_REPOSITORY_TOKEN }}

      # exec lets a cancelled job's signal reach histmig.
      - run: exec histmig status --check --env "$HISTMIG_ENV"
