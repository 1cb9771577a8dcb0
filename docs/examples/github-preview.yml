# Shows the SQL that merging a pull request would run. Writes nothing.
# Copy to .github/workflows/. The variables and the Snowflake user are described in histmig's docs/ci.md.
name: histmig preview

on:
  pull_request:

permissions:
  contents: read
  id-token: write # histmig signs in with the job's ID token

jobs:
  preview:
    # A fork's pull request gets no ID token.
    if: github.event.pull_request.head.repo.full_name == github.repository
    timeout-minutes: 15
    runs-on: ubuntu-latest
    environment: histmig-read
    env:
      SNOWFLAKE_AUTHENTICATOR: workload_identity
      SNOWFLAKE_ACCOUNT: ${{ vars.SNOWFLAKE_ACCOUNT }}
      SNOWFLAKE_USER: HISTMIG_CI_READER
      SNOWFLAKE_ROLE: HISTMIG_READER
      SNOWFLAKE_WAREHOUSE: ${{ vars.SNOWFLAKE_WAREHOUSE }}
      SNOWFLAKE_DATABASE: ${{ vars.SNOWFLAKE_DATABASE }}
      SNOWFLAKE_SCHEMA: ${{ vars.SNOWFLAKE_SCHEMA }}
      HISTMIG_DIR: ${{ vars.HISTMIG_DIR }} # your local migrations, if you have any
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Read the pinned commit
        id: pin
        env:
          REPOSITORY: ${{ vars.HISTMIG_REPOSITORY }}
        run: |
          : "${REPOSITORY:?set the variable HISTMIG_REPOSITORY to OWNER/NAME}"
          commit=$(grep -Eo -m 1 '[0-9a-f]{40}' .histmig-commit) || {
            echo "::error::Put a full commit hash of histmig in .histmig-commit"
            exit 1
          }
          echo "commit=$commit" >> "$GITHUB_OUTPUT"

      - name: Check out histmig
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.HISTMIG_REPOSITORY }}
          ref: ${{ steps.pin.outputs.commit }}
          token: ${{ secrets.HISTMIG_REPOSITORY_TOKEN || github.token }}
          path: .histmig-source
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: .histmig-source/go.mod
          cache-dependency-path: .histmig-source/go.sum

      - name: Build histmig
        run: |
          GOBIN="$RUNNER_TEMP/bin" make -C .histmig-source install
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      # exec lets a cancelled job's signal reach histmig.
      - run: exec histmig up --dry-run
