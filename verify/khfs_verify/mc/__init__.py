"""A model checker for finite transition systems. It knows nothing of the game.

The one question is whether a system can reach its goal. The answer is a shortest run, or an
inductive invariant that excludes the goal.

``system``            the input: variables, transitions and a goal, as Z3 terms
``aig``, ``bitblast`` the system as a Boolean circuit
``bdd_reachability``  backward reachability to a fixed point: a shortest run, or an invariant
``bmc``               bounded model checking: the runs of one length, as a SAT problem
``houdini``           the largest inductive subset of some candidate invariants
``ic3``, ``aiger``    an inductive invariant of clauses, which ABC finds
``simulation``        given runs of the circuit, many at once
``certificate``       an invariant as obligations for an SMT solver, in the system's own terms
``portfolio``         several methods taking turns, and what they have established together
"""
