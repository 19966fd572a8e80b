"""The HTML report: one file about a result, which works offline. Python gathers the content, and `web/` draws the page.

job           the job `report`, which chooses the views
overview      the top of the page, and the data in plain words
claims        the thresholds and the claim of completeness, in plain words
wording       pieces of sentences
listings      the rules or the queries, as columns that the page filters
sides         the text of rules' sides, and the names by which a filter finds the sides
meanings      what each measure means
predictors    decision lists and weighted models
dependencies  dependencies, keys, inclusions, constraints and facts
groups        what `compare` finds
changes       what `drift` finds
packing       large columns as compressed text
page          the one file
"""

REPORTED_RESULTS = 200_000
"""The rules, and the queries, that a report holds by default. A browser opens so many in a second or two."""
