# wiggum judges each pull request through the API. It never checks out or runs its code.
name: wiggum

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled, ready_for_review, converted_to_draft, closed]
<%- if .CI %>
  workflow_run:
    # Name each CI workflow here, so that wiggum judges as soon as it ends.
    workflows: <% flow .CI %>
    types: [completed]
<%- else %>
  # Once you have CI workflows, name them, so that wiggum judges as soon as they end:
  # workflow_run:
  #   workflows: [ci]
  #   types: [completed]
<%- end %>
  issue_comment:
    types: [created]
  push:
    branches: <% flow .Branches %>
  merge_group:
  schedule:
    - cron: "<% .Schedule %>" # the sweep, which makes up for lost events and ends suspensions
  workflow_dispatch:

permissions:
  actions: read # runs, logs and reports; write lets it start the gate's workflows after it merges
  checks: read
  contents: write # the wiggum-state branch, and merging
  issues: write # closing linked issues, and notifications
  pull-requests: write # its comment
  statuses: write # the wiggum check

# One run at a time for a pull request. A comment with no command stays out of its queue.
concurrency:
  group: >-
    wiggum-${{ github.event.pull_request.number
    || (contains(github.event.comment.body, '/wiggum') && github.event.issue.number)
    || github.event.workflow_run.pull_requests[0].number
    || github.event.workflow_run.head_sha
    || github.event.merge_group.head_sha
    || github.event_name }}
  cancel-in-progress: false

jobs:
  # Not named wiggum: a job of that name would pass for the required check.
  judge:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/wiggum')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: <% .Action %>
