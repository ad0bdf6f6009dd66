  prove:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@v4
        with: {ref: "${{ github.event.pull_request.head.sha }}", fetch-depth: 0, persist-credentials: false}
<%- if .Action %>
      - uses: <% .Action %>
        with: {command: install}
      # Install your toolchain here.
<%- else %>
      # Install wiggum and your toolchain here.
<%- end %>
      # The command runs in a fresh tree, so it must fetch what is not committed.
      - run: wiggum prove --base "origin/$GITHUB_BASE_REF" --out proof.json -- <% .Plain %> || test $? = 1
      - uses: actions/upload-artifact@v4
        with: {name: <% .Proof %>, path: proof.json}
