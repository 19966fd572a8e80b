"""The commands by task, and the examples that their help shows."""

TASKS = {
    "Find rules": ("mine", "rules", "count"),
    "Explore rules": ("show", "report", "filter", "measures", "explain", "compare"),
    "Check rules": ("validate", "verify", "drift", "diff"),
    "Predict with rules": ("apply", "evaluate"),
    "Exchange rules": ("convert", "merge", "notation"),
    "Work with the XML": ("query", "transform", "recipes", "schema", "conformance"),
}

EXAMPLES = {
    "xrm": (
        "xrm mine apriori sales.csv -o rules.xrm",
        "xrm show rules.xrm",
        "xrm verify rules.xrm sales.csv",
    ),
    "xrm mine": ("xrm mine apriori sales.csv -o rules.xrm", "xrm mine apriori --help"),
    "xrm mine apriori": (
        "xrm mine apriori sales.csv --minsup 1% --minconf 60% -o rules.xrm",
        "xrm mine apriori orders.xlsx --id Invoice --item Product -o rules.xrm",
    ),
    "xrm mine classifier": ("xrm mine classifier members.csv --class renewed -o model.xrm",),
    "xrm mine episodes": ("xrm mine episodes server.csv --forecast -o model.xrm",),
    "xrm mine horn": ("xrm mine horn train.tsv --min-count 2 -o rules.xrm",),
    "xrm mine relational": ("xrm mine relational shop.db --referential 'r(x) :- Cust(cid: x)' -o rules.xrm",),
    "xrm mine sequences": ("xrm mine sequences visits.csv --id visitor --time minute --item page -o paths.xrm",),
    "xrm mine windowed": ("xrm mine windowed incidents.csv --positive memory --window 5 -o rules.xrm",),
    "xrm rules": ("xrm rules itemsets.csv sales.csv --minconf 60% -o rules.xrm",),
    "xrm count": ("xrm count my-rules.txt shop.db -o rules.xrm",),
    "xrm show": ("xrm show rules.xrm --top 5 --by confidence",),
    "xrm report": ("xrm report rules.xrm -o report.html",),
    "xrm filter": (
        "xrm filter rules.xrm --consequent-has milk --where 'lift > 2'",
        "xrm filter rules.xrm --non-redundant --significant 1% -o best.xrm",
    ),
    "xrm measures": ("xrm measures rules.xrm --measure conviction -o table.csv",),
    "xrm explain": ("xrm explain rules.xrm 'tea => jam' sales.csv",),
    "xrm compare": ("xrm compare spring.xrm summer.xrm", "xrm compare by-country.xrm --data sales.csv"),
    "xrm validate": ("xrm validate rules.xrm", "xrm validate results/ --format github"),
    "xrm verify": (
        "xrm verify rules.xrm sales.csv",
        "xrm verify arules.csv sales.csv --complete --minsup 1% --minconf 60%",
    ),
    "xrm drift": ("xrm drift spring.xrm summer.csv",),
    "xrm diff": ("xrm diff rules.xrm arules.csv",),
    "xrm apply": ("xrm apply rules.xrm carts.csv --top 3", "xrm apply model.xrm new-members.csv -o predictions.csv"),
    "xrm evaluate": ("xrm evaluate model.xrm --test held-out.csv", "xrm evaluate horn.xrm train.tsv --test test.tsv"),
    "xrm convert": ("xrm convert arules.csv rules.xrm", "xrm convert rules.xrm rules.xlsx"),
    "xrm merge": ("xrm merge spring.xrm summer.xrm -o year.xrm",),
    "xrm query": ("xrm query rules.xrm 'count(//Association-Rule[@lift > 2])'",),
    "xrm transform": ("xrm transform rules.xrm my-page.xsl -o rules.html",),
    "xrm conformance": ("xrm conformance --miner apriori",),
}
