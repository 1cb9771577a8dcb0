# Rolls one account back to its pin in histmig.toml, which keeps later deploys from undoing that. Drops no data.
# Copy to .github/workflows/. The set-up is described in histmig's docs/setup.md.
name: histmig rollback

on:
  workflow_dispatch:
    inputs:
      env:
        description: The environment in histmig.toml
        type: choice
        options: [dev, prod]
      track:
        description: The migrations to roll back. Their pin is version, or a key such as security_version
        type: choice
        options: [embedded, security, cost, local]

permissions:
  contents: read
  id-token: write # histmig signs in with the job's ID token

jobs:
  rollback:
    concurrency: histmig-${{ inputs.env }} # never beside a deploy
    timeout-minutes: 60
    runs-on: ubuntu-latest
    environment: deploy-${{ inputs.env }}
    env:
      HISTMIG_ENV: ${{ inputs.env }}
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

      - name: Read the pin
        shell: python
        env:
          TRACK: ${{ inputs.track }}
        run: |
          import os
          import sys
          import tomllib
          from pathlib import Path

          name: str = os.environ["HISTMIG_ENV"]
          track: str = os.environ["TRACK"]
          key: str = "version" if track == "embedded" else f"{track}_version"
          settings = tomllib.loads(Path("histmig.toml").read_text(encoding="utf-8-sig"))
          pin: int | None = settings["env"][name].get(key, settings.get(key))
          if pin is None:
              sys.exit(f"First merge a line {key} = V under [env.{name}] in histmig.toml. Without it, the next deploy would undo the rollback.")
          with open(os.environ["GITHUB_ENV"], "a", encoding="utf-8") as out:
              print(f"PIN={int(pin)}", file=out)

      # exec lets a cancelled job's signal reach histmig.
      - run: exec histmig down --track "$TRACK" --to "$PIN" --env "$HISTMIG_ENV"
        env:
          TRACK: ${{ inputs.track }}

      - run: exec histmig status --check --env "$HISTMIG_ENV"
