"""Forecasting by a vote of the rules that have an episode, for documents without weighted models."""

import numpy as np

import xrm
from xrm.plugin import Floats, Ints, starts_of

from .activity import Chains, Votes, antecedent_key, poll
from .groups import GroupFinder
from .options import TimingOptions
from .outlook import Outlook, shares, winning_symbols
from .predictions import read_predictions
from .traces import NOTHING, Trace

# A rule's score is hits / (total + _PRIOR_SLOTS) ** _TOTAL_EXPONENT, which would be its confidence with 0 and 1.
_PRIOR_SLOTS = 10  # lowers the score of a rule that was active only a few times
_TOTAL_EXPONENT = 1.5  # lowers the score of a rule that is active nearly always, and so says little


class Voters:
    """Lets the rules of a short-form document vote on the states of one trace."""

    most_ahead = 1

    def __init__(self, document: xrm.Document, trace: Trace, timing: TimingOptions) -> None:
        self._document = document
        self._trace = trace

        predictions = read_predictions(document, trace)
        usable = np.flatnonzero(predictions.is_usable)
        episodes, episode_of_rule = np.unique(predictions.episodes[usable], axis=0, return_inverse=True)
        keys = antecedent_key(episode_of_rule, predictions.before[usable], len(trace.pairs))
        rules_per_key = np.bincount(keys, minlength=len(episodes) * (len(trace.pairs) + 1))
        self._rule_of_vote = usable[np.argsort(keys, kind="stable")]
        self._votes = Votes(starts_of(rules_per_key), predictions.after[self._rule_of_vote], self._scores())

        groups = GroupFinder(trace, timing).locate(predictions.members)
        self._chains = Chains(np.ascontiguousarray(episodes), groups, *timing.gaps)

    def _scores(self) -> Floats:
        document = self._document
        hits = document.rule_table["count"].gather(self._rule_of_vote)
        totals = document.query_table["count"].gather(document.antecedents[self._rule_of_vote])
        scores = hits / (totals + _PRIOR_SLOTS) ** _TOTAL_EXPONENT
        if scores.has_nulls():
            raise xrm.InputError("to vote, every rule and its antecedent need their counts")
        return scores.to_numpy(writable=True)

    def outlook(self, origins: Ints, ahead: int) -> Outlook:
        """Forecast the slot after each of these slots."""
        sums, best_votes = poll(self._chains, self._trace, self._votes, int(origins[0]) + 1)
        rows = origins - origins[0]
        sums = sums[rows]
        symbols = winning_symbols(sums, self._trace, origins)
        votes = np.take_along_axis(best_votes[rows], symbols, axis=1)
        rule_of_vote = np.append(self._rule_of_vote, NOTHING)  # the vote NOTHING picks the last entry
        return Outlook(symbols, shares(sums, self._trace), rule_of_vote[votes][:, :, None])
