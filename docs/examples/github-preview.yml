# Shows the SQL that merging a pull request would run in each account. Writes nothing.
# Copy to .github/workflows/. The set-up is described in histmig's docs/setup.md.
name: histmig preview

on:
  pull_request:

permissions:
  contents: read
  id-token: write # histmig signs in with the job's ID token

jobs:
  preview:
    strategy:
      fail-fast: false
      matrix:
        env: [dev, prod]
    # A fork's pull request gets no ID token.
    if: github.event.pull_request.head.repo.full_name == github.repository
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
      - run: exec histmig up --dry-run --env "$HISTMIG_ENV"
