    - run: <% .Reporting %>
<%- if .Pipes %>
      shell: bash # sets pipefail, so that tee hides no failure
<%- end %>
    - uses: actions/upload-artifact@v4
      if: ${{ !cancelled() }}
      with: {name: test-results, path: <% scalar .Report %>}
