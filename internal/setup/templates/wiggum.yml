# wiggum judges each pull request through the API. It never checks out or runs its code.
name: wiggum

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled, ready_for_review, converted_to_draft, closed]
  pull_request_review:
    types: [submitted, dismissed]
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
  status: # checks from outside Actions
  issue_comment:
    types: [created]
  push:
    branches: <% flow .Branches %>
  merge_group:
  schedule:
    - cron: "<% .Schedule %>" # the sweep, which makes up for lost events and ends suspensions
  workflow_dispatch:

permissions:
  actions: write # reading runs and reports, starting the gate's workflows after a merge, and waking an agent
  checks: read
  contents: write # the wiggum-state branch, and merging
  issues: write # closing linked issues, labels and notices
  pull-requests: write # its comment, and reverts
  statuses: write # the wiggum check

jobs:
  # Not named wiggum: a job of that name would pass for the required check.
  judge:
    # No runner starts for an event that changes no verdict, or whose token could not publish one.
    if: >-
      github.event.state != 'pending' && github.event.context != 'wiggum'
      && github.event.review.state != 'commented'
      && github.event.label.name != 'wiggum:needs-you'
      && github.event.workflow_run.conclusion != 'skipped'
      && (!github.event.comment
      || (contains(github.event.comment.body, '/wiggum') && !startsWith(github.event.comment.body, '<!-- wiggum')))
      && (!github.event.pull_request
      || (github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'))
    # One run at a time for a pull request or a commit. Here, a skipped job takes no waiting one's place.
    concurrency: >-
      wiggum-${{ github.event.pull_request.number
      || github.event.issue.number
      || github.event.workflow_run.pull_requests[0].number
      || github.event.workflow_run.head_sha
      || github.event.check_suite.head_sha
      || github.event.merge_group.head_sha
      || github.event.sha
      || github.event_name }}
    runs-on: <% scalar .RunsOn %>
    timeout-minutes: 15
    steps:
      - uses: <% .Action %>
