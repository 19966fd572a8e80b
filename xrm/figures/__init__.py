"""Arithmetic on counts and ratios. Nothing here reports a problem: `xrm.checks` and `xrm.evaluation` do.

intervals     ranges of numbers, which is what rounded ratios are
precision     how wide those ranges are
thresholds    whether a figure meets `minsup` or `minconf`
completing    the figures that follow from the stated ones
measures      interest measures from a rule's four counts
significance  Fisher's exact test, and corrections for many tests
"""
