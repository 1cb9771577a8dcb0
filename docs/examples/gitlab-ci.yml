# Installs or upgrades the archive in each account on each push to the default branch, and checks it in scheduled pipelines.
# Add to .gitlab-ci.yml. The set-up is described in histmig's docs/setup.md.
.histmig:
  image: golang:1.26
  parallel:
    matrix:
      - HISTMIG_ENV: [dev, prod]
  id_tokens:
    SNOWFLAKE_TOKEN:
      aud: https://acme-$HISTMIG_ENV.snowflakecomputing.com # the oidc_audience of histmig.toml
  variables:
    GOTOOLCHAIN: auto
    SNOWFLAKE_USER: HISTMIG_CI
    SNOWFLAKE_ROLE: HISTMIG_DEPLOYER
  before_script:
    - |
      commit=$(grep -Eo -m 1 '[0-9a-f]{40}' .histmig-commit) || {
        echo "Put a full commit hash of histmig in .histmig-commit"
        exit 1
      }
      git clone --no-checkout "${HISTMIG_REPOSITORY:?set it to the clone URL of histmig}" .histmig-source
      git -C .histmig-source checkout --detach "$commit"
      GOBIN=/usr/local/bin make -C .histmig-source install

# Each job needs a timeout: its ID token lasts that long, and only five minutes without one.
histmig-deploy:
  extends: .histmig
  resource_group: histmig-$HISTMIG_ENV
  timeout: 2h # the first run loads a year of history
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - histmig up --env "$HISTMIG_ENV"

histmig-check:
  extends: .histmig
  timeout: 15m
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - histmig status --check --env "$HISTMIG_ENV"

# Merge the pin first, then start this job with the variable PIN set to it. The check fails if the pin is missing.
histmig-rollback:
  extends: .histmig
  resource_group: histmig-$HISTMIG_ENV
  timeout: 1h
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
      allow_failure: true # so that the pipeline does not wait for it
  script:
    - histmig down --to "${PIN:?set it to the version in histmig.toml}" --env "$HISTMIG_ENV"
    - histmig status --check --env "$HISTMIG_ENV"
