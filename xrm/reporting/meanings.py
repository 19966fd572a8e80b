"""What each measure means, for a reader who knows the data and not the field."""

from typing import NamedTuple

from xrm.figures.lift_bound import LIFT_LOWER_BOUND


class Meaning(NamedTuple):
    """A measure in plain words. In `text`, `{all}` stands for what is counted, such as "baskets"."""

    title: str
    text: str
    is_share: bool = False


_COVERAGE = Meaning("Coverage", "The share of all {all} in which the “if” side holds.", is_share=True)
_OF_RULES = {
    "support": Meaning("Support", "The share of all {all} in which both sides of the rule hold.", is_share=True),
    "confidence": Meaning(
        "Confidence",
        "Of the {all} in which the “if” side holds, the share in which the “then” side holds too.",
        is_share=True,
    ),
    "lift": Meaning(
        "Lift",
        "How many times as common the “then” side is where the “if” side holds as among all {all}. "
        "A lift of 1 means that the sides are unrelated.",
    ),
    "count": Meaning("Count", "The number of {all} in which both sides hold."),
    LIFT_LOWER_BOUND: Meaning(
        "Lift lower bound",
        "A cautious lift, which is marked down the fewer {all} the rule rests on. "
        "Ranking by this bound keeps lucky, rare rules from coming first.",
    ),
    "length": Meaning("Length", "The number of items or conditions on both sides together."),
    "leverage": Meaning("Leverage", "The support, less the support that unrelated sides would have."),
    "conviction": Meaning(
        "Conviction",
        "How many times as often the rule would be wrong if its sides were unrelated. "
        "A rule that is never wrong has ∞.",
    ),
    "p_value": Meaning(
        "p-value",
        "The chance that unrelated sides would hold together this often, by Fisher's exact test. "
        "The figure is not corrected for the number of rules.",
        is_share=True,
    ),
    "coverage": _COVERAGE,
    "antecedent_support": _COVERAGE._replace(title="Antecedent support"),
    "consequent_support": Meaning(
        "Consequent support", "The share of all {all} in which the “then” side holds.", is_share=True
    ),
    "antecedent_length": Meaning("Antecedent length", "The number of items or conditions on the “if” side."),
    "consequent_length": Meaning("Consequent length", "The number of items or conditions on the “then” side."),
    "improvement": Meaning("Improvement", "The confidence, less that of the best simpler rule for the same outcome."),
    "added_value": Meaning("Added value", "The confidence, less the share of all {all} with the “then” side."),
    "certainty": Meaning("Certainty", "How far the rule raises the chance of its “then” side toward 1, as a share."),
    "zhangs_metric": Meaning(
        "Zhang's metric", "From −1, where the sides exclude each other, through 0, if unrelated, to 1."
    ),
    "jaccard": Meaning("Jaccard", "Of the {all} with either side, the share with both.", is_share=True),
    "kulczynski": Meaning("Kulczynski", "The mean of the confidences of the rule and of its reverse.", is_share=True),
    "cosine": Meaning("Cosine", "The geometric mean of the confidences of the rule and of its reverse.", is_share=True),
    "imbalance": Meaning("Imbalance", "How much commoner one side is than the other, from 0 to 1.", is_share=True),
    "odds_ratio": Meaning("Odds ratio", "The odds of the “then” side with the “if” side, over the odds without."),
    "phi": Meaning("Phi", "The correlation of the two sides, from −1 to 1."),
    "chi_squared": Meaning("Chi-squared", "How far the counts are from what unrelated sides would give."),
    "representativity": Meaning(
        "Representativity", "The share of {all} in which the rule's items are known.", is_share=True
    ),
    "head_coverage": Meaning(
        "Head coverage", "The share of the predicted relation's facts that the rule gives.", is_share=True
    ),
    "pca_confidence": Meaning(
        "PCA confidence",
        "A confidence that allows for gaps in the data. A prediction counts as wrong only if the data "
        "has another value of the relation for the same entity.",
        is_share=True,
    ),
    "pca_body_size": Meaning("PCA body size", "The number of predictions that PCA confidence judges."),
    "balanced_confidence": Meaning(
        "Balanced confidence", "The confidence if there were as many {all} with the label as without.", is_share=True
    ),
}
_OF_QUERIES = {
    "support": Meaning("Support", "The share of all {all} in which the pattern is found.", is_share=True),
    "count": Meaning("Count", "The number of {all} in which the pattern is found."),
    "length": Meaning("Length", "The number of items, conditions or steps in the pattern."),
    "surprise": Meaning(
        "Surprise",
        "How rare an episode's changes of state are, and how much commoner the episode is than those changes would "
        "suggest, in bits. An episode in which nothing changes has 0.",
    ),
}


def meaning_of(name: str, individuals: str, *, of_queries: bool) -> Meaning:
    """Explain a measure of rules or of queries. `individuals` is the plural for what is counted."""
    known = _OF_QUERIES if of_queries else _OF_RULES
    if name not in known:
        return Meaning(name, "A further measure. The manual's page on measures, or the tool that mined, defines it.")
    return known[name]._replace(text=known[name].text.format(all=individuals))
