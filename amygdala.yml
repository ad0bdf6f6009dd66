# wiggum's own pull requests are held to this policy. See docs/policy.md.
required_checks: [test, "action (*)"]
gate:
  checks: [test]
seam: Odd spellings that a rule misses, and innocent look-alikes that it blocks.
do_not_relearn:
  - A neutral or skipped check satisfies a required check, so wiggum never publishes either.
  - The runner obeys "##[" anywhere in a log line, not only at its start.
  - A backslash does not stop a mention on GitHub. Only code does.
