"""Exact model counting: how many deals fit a residual problem, by card and place and by solution.

Start at ``model_counting.count_deals``. It picks the quicker of two methods, which agree exactly:

- ``layered_dp``: a dynamic programme that places one card at a time. Deals correspond one to one
  to the paths of a layered graph, and a forward and a backward pass count the paths through each
  edge. Its cost is exponential in the number of constraints that overlap. ``automaton`` adds the
  formulas of house rules to its states.
- ``inclusion_exclusion``: an alternating sum over the subsets of the open cards. Its cost is
  exponential in the number of those cards and of the gaps, whatever the other constraints are.

Before either, ``redundancy`` drops the formulas of house rules that rule out no deal.

Nothing is sampled or rounded. Each module says why its integers cannot overflow. When the work
would pass a fixed budget, the answer is ``Undecided`` and never an estimate.

``joint`` counts on the same graph for advice, by solution and by the places of a question's cards.
Its counts alone are in floating point.
"""
