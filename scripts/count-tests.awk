# Restates the summary of `deno test` as "N passed, N failed[, N skipped]". Fails without one.
function count(pattern) {
  return match(summary, "[0-9]+ " pattern) ? substr(summary, RSTART, RLENGTH) + 0 : 0
}

{ gsub(/\033\[[0-9;]*m/, "") }
/^(ok|FAILED) \| [0-9]+ passed/ { summary = $0 }

END {
  if (!summary) {
    print "Cannot count the tests: deno test printed no summary."
    exit 1
  }
  skipped = count("ignored")
  # An ignored step of a test that passed is skipped too.
  if (match(summary, /ignored \([0-9]+ step/)) skipped += substr(summary, RSTART + 9, RLENGTH - 9)
  printf "%d passed, %d failed%s\n", count("passed"), count("failed"), skipped ? ", " skipped " skipped" : ""
}
