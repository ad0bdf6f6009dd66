# wiggum's policy. Every key is optional, and `wiggum validate` checks this file.

# observe: comment, but never block. Change it to enforce when you trust the verdicts.
mode: observe

# Who may waive a finding, or suspend and resume an agent.
<% if .Maintainers -%>
maintainers: <% flow .Maintainers %>
<%- else -%>
# With none listed, any person with write access may.
maintainers: []
<%- end %>

# Checks that must succeed on every pull request. Any other must pass if it runs.
<%- with .Sometimes %>
# Tests that are left out, since they may not always run: <% flow . %>
<%- end %>
required_checks:<% if not .Required %> []<% end %>
<%- range .Required %>
  - <% if .Paths %>{name: <% scalar .Name %>, paths: <% flow .Paths %>}<% else %><% scalar .Name %><% end %>
<%- end %>

# While one of these is not green on the default branch, only its repair merges.
gate:
  checks: <% flow .Gate %>

# Copilot, Claude, Codex, Devin, Cursor and Jules are recognised as they are.
# Naming your own agents replaces them:
# components:
#   claude:
#     match: {branches: ["claude/**"]}
#     surface: ["api/**"]
