# Installs or upgrades the archive on each push to the default branch, and checks it in scheduled pipelines.
# Add to .gitlab-ci.yml. The variables and the Snowflake user are described in histmig's docs/ci.md.
.histmig:
  image: golang:1.26
  id_tokens:
    SNOWFLAKE_TOKEN:
      aud: snowflakecomputing.com
  variables:
    GOTOOLCHAIN: auto
    SNOWFLAKE_AUTHENTICATOR: workload_identity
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

histmig-deploy:
  extends: .histmig
  resource_group: histmig-deploy
  timeout: 2h # the first run loads a year of history; the ID token lives as long as the job may
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - histmig up

histmig-check:
  extends: .histmig
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - histmig status --check
