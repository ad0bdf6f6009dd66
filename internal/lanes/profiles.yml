# What each agent shows, as regular expressions. Match the stable start of a footer: its end changes
# with each release. A marker is tried on the last line that is not blank, unless it says otherwise.
- name: claude
  commands: [claude, claude.exe]
  ready: '^\s*(⏵⏵ bypass permissions on|⏸ manual mode on|❯([\s\x{A0}][^←]*)?$)'
  busy: 'esc to interrupt|↓ to manage|↓ [\d.]+[km]? tokens\s*$'
  dialog: 'Esc to cancel|Enter to select'
  option: '^[\s│]*❯ \d+\. '
  question: 'Type the '
  input_box: "❯\u00A0"

- name: codex
  commands: [codex]
  ready: '^\s*\S.* · [/~]'
  busy: 'esc to interrupt'
  busy_lines: 4 # Its footer looks ready while it works.
  dialog: 'Press enter to continue'
  option: '^[\s│]*› \d+\. '
  limit: 'hit your usage limit'

- name: copilot
  commands: [copilot, node]
  ready: '← open sidebar'
  busy: 'esc interrupt'
