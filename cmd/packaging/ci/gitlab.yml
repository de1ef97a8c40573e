# A job for GitLab to include. docs/guide/ci.md explains it, and lists its variables.
sweepdiff:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
    # GitLab caches and keeps only what is in the project's folder.
    SWEEPDIFF_CI_DIR: $CI_PROJECT_DIR/.sweepdiff-ci
  cache:
    key: sweepdiff-$CI_JOB_NAME_SLUG
    paths: [.sweepdiff-ci/packages]
    when: always
  script:
    - rm -rf "$SWEEPDIFF_CI_DIR/source" "$SWEEPDIFF_CI_DIR/report"
    - git init -q "$SWEEPDIFF_CI_DIR/source"
    - git -C "$SWEEPDIFF_CI_DIR/source" fetch -q --depth 1 -- "${SWEEPDIFF_CI_SOURCE:?set it to the git URL of sweepdiff}" "${SWEEPDIFF_CI_REF:-HEAD}"
    - git -C "$SWEEPDIFF_CI_DIR/source" checkout -q --detach FETCH_HEAD
    - '"$SWEEPDIFF_CI_DIR/source/cmd/packaging/ci/install.sh" install'
    - '"$SWEEPDIFF_CI_DIR/source/cmd/packaging/ci/job.sh" fetch'
    - '"$SWEEPDIFF_CI_DIR/source/cmd/packaging/ci/job.sh" gate'
  # It runs after a failure too, and cannot change the job's result.
  after_script:
    - '"$SWEEPDIFF_CI_DIR/source/cmd/packaging/ci/job.sh" publish'
  artifacts:
    when: always
    paths: [.sweepdiff-ci/report]
    reports:
      junit: .sweepdiff-ci/report/**/regression_report.junit.xml
