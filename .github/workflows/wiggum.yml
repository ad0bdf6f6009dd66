name: wiggum

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled, ready_for_review, converted_to_draft, closed]
  workflow_run:
    workflows: [CI]
    types: [completed]
  issue_comment:
    types: [created]
  push:
    branches: [main]
  merge_group:
  schedule:
    - cron: "23 * * * *"
  workflow_dispatch:

permissions:
  actions: read
  checks: read
  contents: write
  issues: write
  pull-requests: write
  statuses: write

concurrency:
  group: >-
    wiggum-${{ github.event.pull_request.number
    || (contains(github.event.comment.body, '/wiggum') && github.event.issue.number)
    || github.event.workflow_run.pull_requests[0].number
    || github.event.workflow_run.head_sha
    || github.event.merge_group.head_sha
    || github.event_name }}

jobs:
  judge:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/wiggum')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      # The judge is built from the default branch, and from no cache that a pull request could have written.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: wiggum
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: wiggum/go.mod
          cache: false
      - uses: ./wiggum
