"""95% confidence intervals for games that come in groups, one group for each deal.

The games on one deal are not independent, but the deals are. So a figure is a ratio of two sums
over the deals, and its variance comes from how far each deal is from that ratio.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)
# Student's quantile: by degrees of freedom, and then as Fisher's series in their reciprocal.
_STUDENT = (inf, 12.706, 4.303, 3.182, 2.776)
_SERIES = (_Z, 2.3723, 2.8225, 2.5558, 1.5895)

Groups = Sequence[Sequence[float]]  # for each deal, a value for each of its games that has one


@dataclass(frozen=True)
class Estimate:
    """A measured ``value`` with its 95% confidence interval."""

    value: float
    low: float
    high: float


def mean(groups: Groups, most: float) -> Estimate:
    """Of values from 0 to ``most``."""
    value, shifts = _ratio(groups)
    margin = _margin(shifts, sum(map(bool, groups)))
    return Estimate(value, max(0, value - margin), min(most, value + margin))


def share(groups: Groups) -> Estimate:
    """Wilson's interval, which stays sound near none and near all, for the number of independent
    games that would vary as much as these do."""
    value, shifts = _ratio(groups)
    trials, variance = float(len(groups)), sum(shift**2 for shift in shifts)
    if variance > 1e-18:
        trials = min(sum(map(len, groups)), value * (1 - value) / variance)
    middle = (value * trials + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * sqrt(value * (1 - value) * trials + _Z**2 / 4) / (trials + _Z**2)
    return Estimate(value, middle - margin if value else 0.0, middle + margin if value < 1 else 1.0)


def difference(first: Groups, second: Groups, most: float) -> Estimate:
    """The second less the first, paired deal by deal, for values from 0 to ``most``."""
    (one, ones), (other, others) = _ratio(first), _ratio(second)
    deals = min(sum(map(bool, groups)) for groups in (first, second))
    margin = _margin([b - a for a, b in zip(ones, others, strict=True)], deals)
    # Even if no deal differed, so large a share of them might.
    margin, value = max(margin, _Z**2 / (deals + _Z**2)), other - one
    return Estimate(value, max(-most, value - margin), min(most, value + margin))


def _ratio(groups: Groups) -> tuple[float, list[float]]:
    """The mean of all values, and how far each deal moves it."""
    count = sum(map(len, groups))
    value = sum(map(sum, groups)) / count
    return value, [(sum(group) - value * len(group)) / count for group in groups]


def _margin(shifts: list[float], deals: int) -> float:
    if not (freedom := deals - 1):
        return inf
    return _student(freedom) * sqrt(sum(shift**2 for shift in shifts) * deals / freedom)


def _student(freedom: int) -> float:
    if freedom < len(_STUDENT):
        return _STUDENT[freedom]
    return sum(term / float(freedom) ** power for power, term in enumerate(_SERIES))
