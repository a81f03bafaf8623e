"""Finding the options that a program really plays, or else those that fit it best.

In goes a program. Every combination of options is a candidate, and has an oracle of its own. The
program is sent actions on which the leading candidates disagree, and each candidate is charged for
the replies that contradict it. Out come the options on which the cheapest candidates agree and, if
even they are contradicted, a short game that shows it. A program that follows some rule set never
contradicts it, but the search is random and may leave an option undetermined.

Only well-formed actions are tried, and no guess or question while a card is owed. So a program that
forgets to refuse those, which is the commonest fault, still has its rules found.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice, product
from random import Random

from khfs_ref import Accuse, Action, Game, Rules, deal, new_game
from khfs_ref.core.rules import OPTIONS
from khfs_verify.conformance.diagnosis.triage import Triage
from khfs_verify.conformance.protocol.capabilities import Capabilities, can_end_turns
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.protocol.oracle import Mismatch, Oracle, ViewPart
from khfs_verify.conformance.protocol.program import Counterexample, Program
from khfs_verify.conformance.protocol.turns import Turn
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.scripts import (
    EndTurn,
    JsonObject,
    Look,
    Script,
    ScriptStep,
    request_for,
    rule_broken,
    wrong_guess,
)
from khfs_verify.games.generate import CornerCases, question

_MOST_GAMES = 24
_IDLE_GAMES = 8  # in a row that leave the leaders as they are, after which no more are played
_ACTIONS_PER_SEAT = 12  # in one game
_BOLDNESS = (0.9, 0.2, 0.4)  # of the games in turn; only bold ones reach the last player
_TO_DETECT = [option for option in OPTIONS if option != "leftovers"]  # which comes with the deal
_WRONG_VERDICT = 3  # its cost, and as much again for the whole of the game that is lost after it
_MOST_MISSES = 2  # a refusal that is missed so often is not tried again, since it ends each game


@dataclass(frozen=True)
class Detection:
    """The result of a search for a program's options.

    ``rules`` are the options that it plays, less the standard and the ``undetermined`` ones. If
    none fit, ``closest`` are those that fit best, ``failure`` is a game on which they do not, and
    ``misfit`` says what goes wrong in it. ``hello`` declares the rules, or else the closest.
    """

    rules: JsonObject | None = None
    undetermined: tuple[str, ...] = ()
    closest: JsonObject | None = None
    misfit: str | None = None
    hello: JsonObject | None = None
    failure: Failure | None = None

    def to_json(self) -> JsonObject:
        """The result as ``khfs conform --detect --json`` prints it."""
        failure = self.failure and self.failure.to_json()
        return vars(self) | {"undetermined": list(self.undetermined), "failure": failure}


def detect_rules(program: Program, random: Random) -> Detection:
    try:
        capabilities = program.capabilities
    except ReplyError as error:
        return Detection(misfit=f"on hello, {error}")
    if not capabilities.plays or not capabilities.plain_rule_sets:
        lack = "it offers no named deck" if capabilities.plays else "it says that it does not play"
        return Detection(misfit=lack)
    search = _Search(program, random, is_thorough=True)
    for _ in search.games():
        pass
    nearest = search.nearest
    undetermined = tuple(o for o in OPTIONS if len({getattr(r, o) for r in search.leaders}) > 1)
    found = {key: value for key, value in nearest.to_json().items() if key not in undetermined}
    hello = _hello_for(nearest, capabilities)
    misfit = search.misfit()
    if misfit is None:
        return Detection(found, undetermined, hello=hello)
    with program.judged_as(hello, search.sent.to_json()) as judged:
        failure = Triage(judged).cause_of("detect", misfit).failure
    return Detection(None, undetermined, found, failure.summary, hello, failure)


def other_rules_played(program: Program, random: Random) -> JsonObject | None:
    """The ``hello`` of a rule set that explains every reply, if that is not the declared one."""
    capabilities = program.capabilities
    if not capabilities.plain_rule_sets:
        return None
    search = _Search(program, random, is_thorough=False)
    is_declared = search.sent == (capabilities.rules or Rules())
    for _ in search.games():
        if search.misfit() or (is_declared and search.leaders == [search.sent]):
            return None
    if is_declared and search.sent in search.leaders:
        return None
    return _hello_for(search.nearest, capabilities)


def _hello_for(rules: Rules, capabilities: Capabilities) -> JsonObject:
    hello = {key: value for key, value in capabilities.hello.items() if key != "options"}
    return hello | {"rules": rules.to_json()}


@dataclass
class _Transcript:
    """One game: the replies to the deal and to each step. Only the last can be an error."""

    start: Game
    steps: list[ScriptStep] = field(default_factory=list)
    replies: list[JsonObject | ReplyError] = field(default_factory=list)


class _Judge:
    """One candidate, following one game. It goes on past a wrong view, but not a wrong verdict."""

    def __init__(self, rules: Rules, start: Game, capabilities: Capabilities) -> None:
        self._start = new_game(start.solution, start.hands, rules, start.face_up, start.face_down)
        self.oracle = Oracle(self._start, capabilities)
        self.misfit: Counterexample | None = None
        self.is_lost = False
        self.missed_refusal: str | None = None
        self._wrong: set[ViewPart] = set()

    @property
    def cost(self) -> int:
        return len(self._wrong) + _WRONG_VERDICT * self.is_lost

    def script(self, *more: ScriptStep) -> Script:
        return Script.of(self._start, [*self.oracle.steps, *more])

    def hear(self, step: ScriptStep | None, reply: JsonObject | ReplyError) -> None:
        """Take in the reply to a step or, with none, to the deal."""
        expected = self.oracle.expect(step) if step else {"ok": True}
        if isinstance(reply, ReplyError):
            self._charge(expected, None, None, reply)
            return
        try:
            if mismatch := self.oracle.mismatch(expected, reply):
                self._charge(expected, reply, mismatch, None)
            elif _shows_a_hand(reply) and not _shows_a_hand(expected):
                self._wrong.add(("events", "hand"))  # no misfit, since extra keys are allowed
        except ReplyError as error:
            self._charge(expected, None, None, error)

    def _charge(
        self,
        expected: JsonObject,
        reply: JsonObject | None,
        mismatch: Mismatch | None,
        error: ReplyError | None,
    ) -> None:
        if self.misfit is None:
            self.misfit = Counterexample(self.script(), expected, [reply], mismatch, error)
        if mismatch and "ok" not in expected:
            self._wrong.add(mismatch.keys)
            self.oracle.ignored.append(mismatch.keys)
        else:
            self.is_lost = True
            self.missed_refusal = expected.get("rule")


def _shows_a_hand(view: JsonObject) -> bool:
    events = view.get("events")
    return isinstance(events, list) and any(isinstance(e, dict) and e.get("hand") for e in events)


class _Search:
    """A best-first search: a candidate is judged on a game only while it may still be a leader.

    Costs only grow, so one whose games so far cost more than a leader's whole total is no leader.

    ``sent`` are the rules that go with every deal. Unless it ``is_thorough``, a candidate that
    falls behind is dropped, and no turn is ended unasked if the program's rules forbid that.
    """

    def __init__(self, program: Program, random: Random, *, is_thorough: bool) -> None:
        self._program = program
        self._capabilities = program.capabilities
        self._random = random
        self._is_thorough = is_thorough
        self._transcripts: list[_Transcript] = []
        self._has_views = "views" not in self._capabilities.lacks
        self._missed = Counter[str | None]()
        self.sent = self._first_accepted()
        settings = product(*([(o, value) for value in OPTIONS[o]] for o in _TO_DETECT))
        self.leaders = [replace(self.sent, **dict(chosen)) for chosen in settings]
        if self._capabilities.ends_turns:
            is_free = (is_thorough or self.sent.turns == "free") and self._passes_turns()
            turns = "free" if is_free else "in_order"
            self.leaders = [r for r in self.leaders if can_end_turns(r) and r.turns == turns]
        self._costs: dict[Rules, list[float]] = {rules: [] for rules in self.leaders}
        self._misfits: dict[Rules, Counterexample] = {}

    @property
    def nearest(self) -> Rules:
        """The leader in which what cannot be observed stays as it was declared."""
        sent = self.sent
        return max(
            self.leaders, key=lambda r: sum(getattr(r, o) == getattr(sent, o) for o in OPTIONS)
        )

    def misfit(self) -> Counterexample | None:
        return self._misfits.get(self.nearest)

    def games(self) -> Iterator[None]:
        """Play until the leaders stay the same, and yield after each game."""
        tables = cycle(_informative_tables(self._capabilities.tables(self.sent)))
        idle = 0
        for players, boldness in islice(zip(tables, cycle(_BOLDNESS)), _MOST_GAMES):
            before = self.leaders
            start = deal(players, self.sent, seed=self._random)
            self._play(start, CornerCases(self._random, boldness))
            self._rank()
            yield
            idle = idle + 1 if self.leaders == before else 0
            if idle == _IDLE_GAMES:
                return

    def _first_accepted(self) -> Rules:
        """The plainest rules under which the program accepts a deal, or else the plainest."""
        capabilities = self._capabilities
        sized = [] if capabilities.rules else capabilities.sized_rule_sets
        rule_sets = capabilities.plain_rule_sets + sized
        accepted = (r for r in rule_sets if not self._program.play(Script.of(self._any_deal(r))))
        return next(accepted, rule_sets[0])

    def _any_deal(self, rules: Rules) -> Game:
        players = _informative_tables(self._capabilities.tables(rules))[0]
        return deal(players, rules, seed=self._random)

    def _passes_turns(self) -> bool:
        game = self._any_deal(self.sent)
        requests = Script.of(game, [EndTurn(0), question(game, 1, game.solution)]).requests()
        try:
            return all(self._program.send(request).get("ok") is True for request in requests)
        except ReplyError:
            return False

    def _play(self, start: Game, policy: CornerCases) -> None:
        """Play one game, steered by the leaders that fit it best so far."""
        transcript = _Transcript(start)
        judges = [_Judge(rules, start, self._capabilities) for rules in self.leaders]
        self._transcripts.append(transcript)
        steps = self._steps(judges, policy)
        step = None
        while True:
            request = request_for(step) if step else next(Script.of(start).requests())
            heard: JsonObject | ReplyError
            try:
                heard = self._program.send(request, lambda: judges[0].script(*filter(None, [step])))
            except ReplyError as error:
                heard = error
            transcript.replies.append(heard)
            for judge in judges:
                judge.hear(step, heard)
            least = min(judge.cost for judge in judges)
            judges[:] = [judge for judge in judges if judge.cost == least]
            if judges[0].is_lost or not (step := next(steps, None)):
                break
            transcript.steps.append(step)
        for judge in judges:
            self._enter(judge, lost_share=0)
        self._missed.update({judge.missed_refusal for judge in judges} - {None})
        looks = sum(isinstance(each, Look) for each in transcript.steps)
        if judges[0].is_lost and isinstance(step, Look) and looks == 1:
            self._has_views = False  # none that can be read, and each would end its game

    def _steps(self, judges: list[_Judge], policy: CornerCases) -> Iterator[ScriptStep]:
        """The steps of a game. The caller narrows the ``judges`` after each."""
        turn = Turn()
        players = judges[0].oracle.game.players
        for _ in range(_ACTIONS_PER_SEAT * players):
            sample = [judges[0], *policy.random.sample(judges, min(len(judges), 6))]
            games = [judge.oracle.game for judge in sample]
            if all(game.phase == "over" for game in games):
                return
            action = _distinguishing_action(games, policy, has_views=self._has_views)
            refusals = [rule_broken(game, action) for game in games]
            if all(self._missed[rule] >= _MOST_MISSES for rule in refusals):
                continue
            if self._capabilities.ends_turns:
                allowing = [game for game, rule in zip(games, refusals, strict=True) if not rule]
                if not all(turn.admits(game, action) for game in allowing):
                    continue
                game = next(game for game in games if game.phase != "over")
                for end in turn.ends_before(game, action):
                    yield end
                    turn = turn.after(end, game)
            before = {judge: judge.oracle.game for judge in judges}
            yield action
            if judges[0].oracle.game is not before[judges[0]]:
                turn = turn.after(action, judges[0].oracle.game)
            if self._has_views:
                yield Look(policy.random.randrange(players))

    def _enter(self, judge: _Judge, lost_share: float) -> None:
        rules = judge.oracle.game.rules
        self._costs[rules].append(judge.cost + _WRONG_VERDICT * lost_share)
        if judge.misfit:
            self._misfits.setdefault(rules, judge.misfit)

    def _rank(self) -> None:
        def total(rules: Rules) -> float:
            return sum(self._costs[rules])

        games = len(self._transcripts)
        best = min(total(rules) for rules, costs in self._costs.items() if len(costs) == games)
        for rules in sorted(self._costs, key=total):
            costs = self._costs[rules]
            while self._is_thorough and len(costs) < games and total(rules) <= best:
                self._judge(rules, self._transcripts[len(costs)])
            best = min(best, total(rules)) if len(costs) == games else best
        judged = (rules for rules, costs in self._costs.items() if len(costs) == games)
        self.leaders = [rules for rules in judged if total(rules) == best]

    def _judge(self, rules: Rules, transcript: _Transcript) -> None:
        judge = _Judge(rules, transcript.start, self._capabilities)
        heard = transcript.replies
        left = len(heard)
        for step, reply in zip([None, *transcript.steps], heard, strict=True):
            judge.hear(step, reply)
            left -= 1
            if judge.is_lost:
                break
        self._enter(judge, left / len(heard))


def _informative_tables(tables: Sequence[int]) -> list[int]:
    """The two nearest to four seats. Two seats hide several options, and many make long games."""
    return sorted(tables, key=lambda players: abs(players - 3.9))[:2]


def _distinguishing_action(games: list[Game], policy: CornerCases, *, has_views: bool) -> Action:
    """Most often an action on which these games disagree, and otherwise one that plays on."""
    random = policy.random
    for game in games:
        if game.phase == "show":
            return policy.action(game)
    game = next(game for game in games if game.phase == "ask")
    seats = range(game.players)
    if random.random() < 0.25:  # to see that it refuses what they all refuse
        askers = [seat for seat in seats if seat not in game.askers]
        # With no views, only a second guess shows whether a wrong one puts a seat out at all.
        untried = (*game.accusers, *game.out) if has_views else game.accusers
        accusers = [seat for seat in seats if seat not in untried]
    else:
        askers = [seat for seat in seats if len({seat in each.askers for each in games}) > 1]
        accusers = [seat for seat in seats if len({seat in each.accusers for each in games}) > 1]
    actions: list[Action] = [question(game, seat, game.solution) for seat in askers]
    actions += [wrong_guess(game, seat) for seat in accusers]
    if actions and random.random() < 0.8:
        return random.choice(actions)
    action = policy.action(game)
    could_end_early = isinstance(action, Accuse) and len(game.out) < game.players - 1
    return wrong_guess(game, action.player) if could_end_early else action
