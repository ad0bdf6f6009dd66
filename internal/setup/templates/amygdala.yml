# wiggum's policy. Every key is optional, and `wiggum validate` checks this file.

# Three steps lead to merging unread, and `wiggum report` says when each is earned.
# 1. observe: comment, but never block.
# 2. enforce: hold what fails. Make `wiggum` a required check too.
mode: observe
# 3. Let wiggum merge your agents' pull requests on PROCEED:
# merge: {auto: true}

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
