# docs/guide/ci.md explains it. Inputs reach the scripts only as variables.
name: sweepdiff
description: Fail a change that makes the benchmarks slower, and say where in one comment.

inputs:
  args:
    description: Arguments for 'sweepdiff compare'. Quotes group words; nothing is expanded.
    default: --all
  baseline:
    description: The commit to compare with. By default, the one that the change is made on.
    default: ""
  packages:
    description: More packages for apt, such as gcc-riscv64-unknown-elf or valgrind.
    default: ""
  package:
    description: The path or URL of a Debian package of sweepdiff, to install instead of building one.
    default: ""
  comment:
    description: Whether to comment on the pull request, true or false.
    default: "true"
  share:
    description: Whether to share results below refs/sweepdiff/ of this repository, true, read or false.
    default: "true"
  name:
    description: Each name has a comment and an artifact of its own.
    default: ${{ github.workflow }} / ${{ github.job }} ${{ toJSON(matrix) }}
  token:
    description: For the comment and the shared results. The benchmark does not get it.
    default: ${{ github.token }}

outputs:
  status:
    description: 0 for no regression, 1 for a regression, 2 for no verdict.
    value: ${{ steps.gate.outputs.status }}
  report:
    description: The folder of the reports.
    value: ${{ runner.temp }}/sweepdiff/report

runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      env:
        SWEEPDIFF_CI_PACKAGE: ${{ inputs.package }}
        SWEEPDIFF_CI_NAME: ${{ inputs.name }}
        SWEEPDIFF_CI_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        {
          # A self-hosted runner keeps the checkout of its last job.
          at=$(git --git-dir=.git rev-parse HEAD 2>/dev/null) || at=nothing
          [[ $at == "$GITHUB_SHA" || $at == "$SWEEPDIFF_CI_HEAD" ]] || echo checkout=true
          key=$("$GITHUB_ACTION_PATH/cmd/packaging/ci/install.sh" key)
          echo "key=$key"
          echo "artifact=sweepdiff-$(sha256sum <<<"$SWEEPDIFF_CI_NAME" | cut -c 1-8)"
        } >>"$GITHUB_OUTPUT"

    - if: steps.plan.outputs.checkout == 'true'
      uses: actions/checkout@v7
      with:
        fetch-depth: 0
        clean: false
        persist-credentials: false

    - id: restore
      if: steps.plan.outputs.key != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/sweepdiff/packages
        key: ${{ steps.plan.outputs.key }}

    - shell: bash
      env:
        SWEEPDIFF_CI_DIR: ${{ runner.temp }}/sweepdiff
        SWEEPDIFF_CI_PACKAGE: ${{ inputs.package }}
        SWEEPDIFF_CI_PACKAGES: ${{ inputs.packages }}
      run: '"$GITHUB_ACTION_PATH/cmd/packaging/ci/install.sh" install'

    # Saved now: before any code of the change has run, and whatever the verdict will be.
    - if: steps.plan.outputs.key != '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/sweepdiff/packages
        key: ${{ steps.plan.outputs.key }}

    - shell: bash
      env:
        SWEEPDIFF_TOKEN: ${{ inputs.token }}
        SWEEPDIFF_CI_SHARE: ${{ inputs.share }}
        SWEEPDIFF_CI_COMMENT: ${{ inputs.comment }}
      run: '"$GITHUB_ACTION_PATH/cmd/packaging/ci/job.sh" fetch'

    - id: gate
      shell: bash
      env:
        SWEEPDIFF_CI_DIR: ${{ runner.temp }}/sweepdiff
        SWEEPDIFF_CI_ARGS: ${{ inputs.args }}
        SWEEPDIFF_CI_BASELINE: ${{ inputs.baseline }}
        SWEEPDIFF_CI_HEAD: ${{ github.event.pull_request.head.sha }}
        SWEEPDIFF_CI_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
      run: |
        status=0
        "$GITHUB_ACTION_PATH/cmd/packaging/ci/job.sh" gate || status=$?
        echo "status=$status" >>"$GITHUB_OUTPUT"
        exit "$status"

    - if: always()
      continue-on-error: true
      shell: bash
      env:
        SWEEPDIFF_TOKEN: ${{ inputs.token }}
        SWEEPDIFF_CI_DIR: ${{ runner.temp }}/sweepdiff
        SWEEPDIFF_CI_SHARE: ${{ inputs.share }}
        SWEEPDIFF_CI_COMMENT: ${{ inputs.comment }}
        SWEEPDIFF_CI_NAME: ${{ inputs.name }}
        SWEEPDIFF_CI_FORK: ${{ github.event.pull_request.number != '' && github.event.pull_request.head.repo.full_name != github.repository }}
      run: '"$GITHUB_ACTION_PATH/cmd/packaging/ci/job.sh" publish'

    - if: always()
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.plan.outputs.artifact }}
        path: ${{ runner.temp }}/sweepdiff/report
        if-no-files-found: ignore
        overwrite: true
