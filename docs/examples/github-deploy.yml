# Installs or upgrades the archive in each account on each merge to main.
# Copy to .github/workflows/. The set-up is described in histmig's docs/setup.md.
name: histmig deploy

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  id-token: write # histmig signs in with the job's ID token

jobs:
  deploy:
    strategy:
      fail-fast: false
      matrix:
        env: [dev, prod]
    concurrency: histmig-${{ matrix.env }} # keeps an older commit from running beside a newer one
    timeout-minutes: 120 # the first run loads a year of history
    runs-on: ubuntu-latest
    environment: deploy-${{ matrix.env }}
    env:
      HISTMIG_ENV: ${{ matrix.env }}
      SNOWFLAKE_USER: HISTMIG_CI
      SNOWFLAKE_ROLE: HISTMIG_DEPLOYER
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: ./.github/actions/install-histmig
        with:
          repository: ${{ vars.HISTMIG_REPOSITORY }}
          token: ${{ secrets.HISTMIG_REPOSITORY_TOKEN }}

      # exec lets a cancelled job's signal reach histmig.
      - run: exec histmig up --env "$HISTMIG_ENV"
