"""What the tests of tables, printouts and templates share: five baskets, and a user who follows a message."""

import shlex
from pathlib import Path

import xrm

RESULTS = Path(__file__).parent / "results"
BASKETS = [["quill", "ink", "wax"], ["quill", "ink", "wax"], ["quill", "ink"], ["quill", "seal"], ["ink", "seal"]]


def sides(document):
    """List the rules as text, with each side's items in alphabetical order."""
    pairs = document.rules.select("antecedent", "consequent").rows()
    return [f"{'|'.join(sorted(left))} => {'|'.join(sorted(right))}" for left, right in pairs]


def commands_in(message):
    """Give the arguments of each command that a message offers."""
    return [shlex.split(line)[1:] for line in message.splitlines() if line.startswith("  xrm convert ")]


def following_the_message(cli, path):
    """Run `show`, and then the first command that its message offers. Give the document and the second run."""
    refused = cli("show", path)
    assert refused.status == 2
    command = commands_in(refused.err)[0]
    ran = cli(*command)
    assert ran.status == 0, ran.err
    return xrm.read(command[2]), ran


def assert_true_of_the_baskets(document):
    """Count each stated figure by brute force."""

    def share(items):
        return sum(set(items) <= set(basket) for basket in BASKETS) / len(BASKETS)

    rows = document.rules if document.rule_table.height else document.queries
    stated = 0
    for row in rows.iter_rows(named=True):
        items = row["items"] if "items" in row else row["antecedent"] + row["consequent"]
        true = {"support": share(items), "count": share(items) * len(BASKETS)}
        if "antecedent" in row:
            true["confidence"] = share(items) / share(row["antecedent"])
            true["lift"] = true["confidence"] / share(row["consequent"])
        for name, value in true.items():
            if row[name] is not None:
                assert abs(row[name] - value) < 0.006, (row, name)
                stated += 1
    assert stated >= rows.height > 0
