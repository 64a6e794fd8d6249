"""`templater test`: the values files in a chart's tests/, each locked by a snapshot."""
