"""How well Horn rules complete three knowledge graphs: xrm's rules, and the peers' rules as xrm scores them.

The settings of xrm's miner were chosen on the validation split. Only this script scores xrm's rules on the test split.
"""

import argparse
import csv
import gzip
import sys
import tempfile
from pathlib import Path

from harness import XRM, command, row, table

import xrm

# The MRRs that PyClause 87c82ec gave, and the seconds that AnyBURL 23-1 had.
AMIE_BY_CONFIDENCE = {"umls": 0.790, "wn18rr": 0.357, "fb15k-237": 0.176}
AMIE_BY_PCA = {"umls": 0.681, "wn18rr": 0.358, "fb15k-237": 0.173}
ANYBURL = {"umls": 0.938, "wn18rr": 0.482, "fb15k-237": 0.266}
ANYBURL_SECONDS = {"umls": 10, "wn18rr": 60, "fb15k-237": 60}

SHORT_CONSTANTS = "--constants --max-atoms-with-constants 2 --min-pca-confidence 0"
CHOSEN = {
    "umls": "--min-count 2 --distinct",
    "wn18rr": f"--min-count 2 --distinct --max-atoms 5 --paths --minconf 0.003 {SHORT_CONSTANTS}",
    "fb15k-237": f"--min-count 8 {SHORT_CONSTANTS}",
}

SPLITS = ("train", "valid", "test")

# PyClause's own evaluation, with its defaults. It writes the MRR to the file that is named last.
PYCLAUSE = """if True:
    import sys
    library, rules, train, valid, test, output = sys.argv[1:]
    sys.path.insert(0, library)
    from c_clause import Loader, RankingHandler
    from clause import Options, Ranking, TripleSet
    options = Options()
    loader = Loader(options=options.get("loader"))
    loader.load_data(data=train, filter=valid, target=test)
    loader.load_rules(rules=rules)
    ranker = RankingHandler(options=options.get("ranking_handler"))
    ranker.calculate_ranking(loader=loader)
    triples = TripleSet(test)
    ranking = Ranking(k=100)
    ranking.convert_handler_ranking(*(ranker.get_ranking(side, True) for side in ("head", "tail")), triples)
    ranking.compute_scores(triples.triples)
    open(output, "w").write(str(ranking.hits.get_mrr()))
"""


def unpacked(packed, folder):
    """Copy a gzip file into the folder as plain text, which every tool reads."""
    path = folder / f"{packed.parent.name}-{packed.stem}"
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    return path


def evaluated(rules, splits, folder):
    """Run `xrm evaluate` as a whole command, and give the run and the scores."""
    train, valid, test = splits
    output = folder / "scores.csv"
    run = command(*XRM, "evaluate", rules, train, "--test", test, "--known", valid, "-o", output, runs=1)
    with output.open(encoding="utf-8-sig") as file:
        scores = next(csv.DictReader(file))
    return run, {name: float(value) for name, value in scores.items()}


def score(value):
    return f"{value:.3f}"


def peers_rules(graphs, splits):
    table("Rules", "Graph", "Recorded MRR", "xrm's MRR", "With `--ties frequency`", "Hits@10")
    for name, (train, valid, test) in splits.items():
        amie = xrm.read(graphs / name / "amie-3.5.1.txt.gz")
        cases = [
            ("AMIE, by confidence", amie, "confidence", AMIE_BY_CONFIDENCE),
            ("AMIE, by PCA confidence", amie, "pca-confidence", AMIE_BY_PCA),
        ]
        anyburl = anyburl_rules(graphs, name)
        if anyburl.exists():
            cases.append(("AnyBURL", xrm.read(anyburl), "confidence", ANYBURL))
        for label, rules, by, recorded in cases:
            even = xrm.evaluate(rules, train, test=test, known=valid, by=by)
            by_frequency = xrm.evaluate(rules, train, test=test, known=valid, by=by, ties="frequency")
            figures = [recorded[name], even["mrr"][0], by_frequency["mrr"][0], even["hits@10"][0]]
            row(label, name, *map(score, figures))


def anyburl_rules(graphs, name):
    return graphs / name / f"anyburl-{ANYBURL_SECONDS[name]}s.txt.gz"


def own_rules(splits, folder):
    table("Graph", "Settings", "Rules", "Mining", "MRR", "Hits@10", "With `--ties frequency`", "Peer", "Recorded MRR")
    for name, (train, valid, test) in splits.items():
        amie = max(AMIE_BY_CONFIDENCE[name], AMIE_BY_PCA[name])
        cases = [
            ("defaults", [], "AMIE", amie),
            ("chosen", CHOSEN[name].split(), f"AnyBURL, {ANYBURL_SECONDS[name]} s", ANYBURL[name]),
        ]
        for label, flags, peer, recorded in cases:
            path = folder / f"{name}-{label}.xrm"
            mining = command(*XRM, "mine", "horn", train, *flags, "-o", path, runs=1)
            rules = xrm.read(path)
            even = xrm.evaluate(rules, train, test=test, known=valid)
            by_frequency = xrm.evaluate(rules, train, test=test, known=valid, ties="frequency")
            figures = map(score, [even["mrr"][0], even["hits@10"][0], by_frequency["mrr"][0]])
            row(name, label, rules.rule_table.height, mining.seconds, *figures, peer, score(recorded))


def beside_pyclause(library, rule_files, splits, folder):
    table("AnyBURL's rules on", "Rules", "xrm", "MB", "MRR", "PyClause", "MB", "MRR")
    for name, rules in rule_files.items():
        ours, scores = evaluated(rules, splits[name], folder)
        output = folder / "mrr.txt"
        theirs = command(sys.executable, "-c", PYCLAUSE, library, rules, *splits[name], output, runs=1)
        rule_count = rules.read_bytes().count(b"\n")
        row(name, rule_count, *ours, score(scores["mrr"]), *theirs, score(float(output.read_text())))


def applying(graphs, train, folder):
    table("AMIE's rules on fb15k-237", "Seconds", "MB")
    question = ["--subject", "/m/0c9c0", "--relation", "/people/person/nationality"]
    for label, flags in [
        ("Every new fact, with reasons", []),
        ("`--top 100`", ["--top", 100]),
        ("One question", question),
    ]:
        rules = graphs / "fb15k-237" / "amie-3.5.1.txt.gz"
        row(label, *command(*XRM, "apply", rules, train, *flags, "-o", folder / "facts.parquet", runs=1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets; see docs/performance.md")
    parser.add_argument("--pyclause", type=Path, help="the folder that holds PyClause's clause and c_clause")
    parser.add_argument("--anyburl-fb", type=Path, help="rules that AnyBURL mined on FB15k-237, to time PyClause on")
    arguments = parser.parse_args()
    graphs = arguments.data / "relational" / "kg"
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        splits = {name: [unpacked(graphs / name / f"{split}.tsv.gz", folder) for split in SPLITS] for name in ANYBURL}
        peers_rules(graphs, splits)
        xrm.apply(xrm.mine("horn", splits["umls"][0], max_atoms=2), splits["umls"][0])  # compiles the other kernels
        own_rules(splits, folder)
        if arguments.pyclause:
            rule_files = {name: unpacked(anyburl_rules(graphs, name), folder) for name in ("umls", "wn18rr")}
            if arguments.anyburl_fb:
                rule_files["fb15k-237"] = arguments.anyburl_fb
            beside_pyclause(arguments.pyclause, rule_files, splits, folder)
        applying(graphs, splits["fb15k-237"][0], folder)


if __name__ == "__main__":
    main()
