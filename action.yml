name: wiggum
description: Hold each pull request to the merge standards, post one verdict, and quarantine an agent that keeps failing.
branding:
  icon: shield
  color: blue

inputs:
  token:
    description: The token that reads the pull request and publishes the verdict.
    default: ${{ github.token }}
  command:
    description: >-
      What to do instead of handling the event: sweep, tick, record, status, gate, check, merge, doctor,
      brief, validate, verdict, evidence, reflex or replay. install only puts wiggum on the PATH.
    default: ""
  args:
    description: The command's arguments, quoted as in a shell. No shell runs them, and nothing is expanded.
    default: ""
  fail:
    description: Whether the step fails when the verdict holds the pull request, or the agent may not be used.
    default: "false"
  wait:
    description: >-
      How long the step may stay when all that is left starts no workflow as it ends: other services' checks, or a gate
      that wiggum has dispatched. A duration such as 90s or 10m; 0 for not at all.
    default: 5m
  notify-url:
    description: >-
      An address, such as a Slack webhook, that is sent a POST when a person is needed. Take it from a secret.
    default: ""
  wake-token:
    description: The token that posts wake comments, since most agents ignore a bot's. Take it from a secret.
    default: ""

outputs:
  verdict:
    description: PROCEED, PAUSE, ABORT, RESET or SWITCH_MODE.
    value: ${{ steps.wiggum.outputs.verdict }}
  next:
    description: Who acts next, as merge, author, human or wait.
    value: ${{ steps.wiggum.outputs.next }}
  component:
    description: The agent that owns the pull request, or that the command names.
    value: ${{ steps.wiggum.outputs.component }}
  status:
    description: The agent's status, as ACTIVE, SUSPENDED, REQUALIFYING or SYSTEM_PAUSED.
    value: ${{ steps.wiggum.outputs.status }}
  json:
    description: The whole verdict, or the command's result, as JSON.
    value: ${{ steps.wiggum.outputs.json }}

# Inputs reach the scripts through the environment alone, so that none is ever read as shell.
runs:
  using: composite
  steps:
    - name: Install wiggum
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - name: Run wiggum
      id: wiggum
      if: inputs.command != 'install'
      shell: bash
      env:
        WIGGUM: ${{ steps.install.outputs.program }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FAIL: ${{ inputs.fail }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_NOTIFY-URL: ${{ inputs.notify-url }}
        INPUT_WAKE-TOKEN: ${{ inputs.wake-token }}
      run: exec "$WIGGUM" action
