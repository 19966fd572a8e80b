"""The jobs that need data.

verifying    `verify`, with the list of its checks
refreshing   `recount`: the document with the true figures
counting     `parse` and `count`: a document from the text notation
explaining   `explain`: who supports one rule

The jobs share `engines`, which opens the data, `recounting`, which counts, and `evidence`, which holds the counts.
Each way to count is in a file whose name ends in `_counts`. `kept_claims` says which claims of completeness outlast a
recount. `comparison` (the job `compare`), `completeness`, `decisions` and `drift` are packages of their own.
"""
