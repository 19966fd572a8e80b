"""The job `compare`: the same results in several groups, side by side."""
