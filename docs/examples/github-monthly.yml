# Audits each account's archive, seals the new days, expires the oldest, exports, and commits the new head.
# Copy to .github/workflows/. The set-up is described in histmig's docs/setup.md.
name: histmig monthly

on:
  schedule:
    - cron: "43 4 12 * *"
  workflow_dispatch:
    inputs:
      approve:
        description: Approve the erasures that failed the last audit, in this environment
        type: choice
        options: [none, dev, prod]
      reason:
        description: Why they are in order, such as a ticket's number

permissions:
  contents: write # to commit the head
  id-token: write # histmig signs in with the job's ID token

jobs:
  seal:
    strategy:
      fail-fast: false
      max-parallel: 1 # each job pushes a commit
      matrix:
        env: [dev, prod]
    concurrency: histmig-monthly-${{ matrix.env }}
    timeout-minutes: 120 # the audit reads every archived value
    runs-on: ubuntu-latest
    environment: deploy-${{ matrix.env }}
    env:
      HISTMIG_ENV: ${{ matrix.env }}
      SNOWFLAKE_USER: HISTMIG_CI
      SNOWFLAKE_ROLE: HISTMIG_DEPLOYER
      HEAD_FILE: heads/${{ matrix.env }}.json
    steps:
      - uses: actions/checkout@v5 # keeps its credentials, to push the head

      - uses: ./.github/actions/install-histmig
        with:
          repository: ${{ vars.HISTMIG_REPOSITORY }}
          token: ${{ secrets.HISTMIG_REPOSITORY_TOKEN }}

      # An erasure that was made after the head fails the audit, until someone reads of it there and approves it here.
      - name: Approve erasures
        if: ${{ inputs.approve == matrix.env }}
        env:
          REASON: ${{ inputs.reason }}
        run: exec histmig verify --env "$HISTMIG_ENV" --head "$HEAD_FILE" --write-head "$HEAD_FILE" --accept "$REASON"

      # exec lets a cancelled job's signal reach histmig. A missing head file fails the job.
      - name: Audit and seal
        id: audit
        run: exec histmig verify --env "$HISTMIG_ENV" --fix --seal --head "$HEAD_FILE" --write-head "$HEAD_FILE"

      # This deletes history for good. It runs once the GitHub environment has a variable KEEP, such as 7y.
      - name: Expire what need no longer be kept
        if: ${{ vars.KEEP != '' }}
        env:
          KEEP: ${{ vars.KEEP }}
        run: >-
          exec histmig expire --env "$HISTMIG_ENV" --keep "$KEEP" --reason "retention of $KEEP" --drop-data --yes
          --head "$HEAD_FILE" --write-head "$HEAD_FILE"

      # It comes last so that the export reaches the new head, and runs even if a legal hold has refused the expiry.
      - name: Export to the stage that histmig.toml names
        if: ${{ !cancelled() && steps.audit.outcome == 'success' }}
        run: exec histmig export --env "$HISTMIG_ENV"

      # histmig changes the file only if the audit has passed, so a new head is kept even if the export has failed.
      - name: Commit the head
        if: ${{ !cancelled() }}
        run: |
          git diff --quiet -- "$HEAD_FILE" && exit 0
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit -m "Keep the head of $HISTMIG_ENV" -- "$HEAD_FILE"
          git pull --rebase
          git push
