"""Reads a reason as a player would, and checks that each sentence follows from those it cites.

It sees only the text, the citations and the record, and imports nothing of the code that makes
reasons. A sentence is a note, which the record must bear out, or one plain step. All that a step
takes as given must be said outright by a sentence that it cites, and that sentence must come before
it and not hang on a supposition that is over. The one thing that goes without saying is that a card
lies in one place.
"""

import re
from itertools import product
from typing import NamedTuple

from khfs_ref import Accusation, Ask, Fact, Pass, Show
from khfs_ref.core.dealing import face_down_count
from khfs_ref.core.events import FACE_DOWN, Gap
from khfs_ref.records.referee import transcribe

CENTRE, PILE = "the centre", "the face-down pile"
FORMS = []


class MissingStep(AssertionError):
    pass


class Said(NamedTuple):
    """A clause: one of the cells in ``yes`` is true, or one of those in ``no`` is false."""

    yes: frozenset = frozenset()
    no: frozenset = frozenset()


def some(cards, places):
    return Said(frozenset(product(cards, places)))


def each(cards, place):
    return [some([card], [place]) for card in cards]


def none(cards, places):
    return [Said(no=frozenset([cell])) for cell in product(cards, places)]


def only_if(cards, places, earlier):
    return [Said(some(cards, earlier).yes, said.no) for said in none(cards, places)]


def items(text):
    return re.split(", | and | or ", text)


def require(condition, what):
    if not condition:
        raise MissingStep(what)


def form(pattern):
    def register(method):
        FORMS.append((re.compile(pattern + r"\."), method))
        return method

    return register


class Reader:
    """For a seat's or a spectator's record without house rules, whose seats have no names."""

    def __init__(self, record):
        self.record = record
        self.deck = deck = record.rules.deck
        self.kinds = dict(zip(deck.kind_names, deck.kinds, strict=True))
        self.seats = [f"seat {seat}" for seat in range(record.players)]
        transcript = transcribe(record)
        sizes = zip(*transcript.possible_hand_sizes, strict=True)
        self.sizes = dict(zip(self.seats, sizes, strict=True))
        self.sizes[PILE] = [face_down_count(record.rules, record.players)]
        has_a_pile = record.rules.leftovers == "face_down"
        self.places = [*self.seats, CENTRE, *[PILE] * has_a_pile]
        self.notes = self._notes(transcript)
        self.forms_met = set()

    def _notes(self, transcript):
        """By the event that a reader would look up, all that it says."""
        notes, named, to_answer = {}, (), []
        for entry in transcript.entries:
            event, said = entry.event, notes.setdefault(entry.cited, [])
            who = {None: CENTRE, FACE_DOWN: PILE}.get(event.player, f"seat {event.player}")
            match event:
                case Ask():
                    named = event.cards
                case Pass():
                    said += none(named, [who])
                case Show():
                    said.append(some([event.card] if event.card else named, [who]))
                case Fact():
                    said += [some(event.named, [who])] if event.holds else none(event.named, [who])
                case Gap(showed) if showed:
                    to_answer = [self.seats[seat] for seat in entry.waiting]
                    showed = [self.seats[seat] for seat in showed]
                    said.append(some(named, showed))
                    for count, seat in enumerate(to_answer):
                        if seat not in showed:
                            said += only_if(named, [seat], set(showed) & set(to_answer[:count]))
                case Accusation(_, guess, correct, solution, hand):
                    said += each(solution or (guess if correct and guess else ()), CENTRE)
                    if guess and not correct:
                        said.append(Said(no=some(guess, [CENTRE]).yes))
                    if hand:
                        said += self._exactly(hand, who)
        if transcript.owing is not None:
            owed = some(named, [self.seats[transcript.owing]])
            notes.setdefault(transcript.entries[-1].position, []).append(owed)
        return notes

    def read(self, sentences, cites, conclusion=None):
        """Raises :class:`MissingStep`. With no ``conclusion``, it must end in a conflict."""
        self.lines, self.supposed, self.in_force = [], [], []
        for number, (text, earlier) in enumerate(zip(sentences, cites, strict=True)):
            try:
                require(set(earlier) <= set(self.in_force), "it cites what it may not")
                self.earlier = earlier
                self.given = [said for index in earlier for said in self.lines[index]]
                self.lines.append(self._sentence(text))
                self.in_force.append(number)
            except MissingStep as fault:
                raise MissingStep("\n".join([f"{number}: {fault}", *sentences])) from None
        require(not self.supposed, "a supposition is left open")
        self.given = [said for index in self.in_force for said in self.lines[index]]
        self.need(self._conclusion(conclusion) if conclusion else [Said()])

    def _sentence(self, text):
        for pattern, method in FORMS:
            if found := pattern.fullmatch(text):
                self.forms_met.add(pattern)
                return method(self, *found.groups())
        raise MissingStep("this is no known form of sentence")

    def _conclusion(self, text):
        if not text.startswith("the solution is "):
            return self.cells(text)
        if "still open" not in text:
            return each(text.split()[3:], CENTRE)
        said = []
        for kind, cards in re.findall(r"[:;] the (\w+) is ([^;]+)", text):
            others = set(self.kinds[kind]) - set(items(cards))
            said += none(others, [CENTRE]) if " or " in cards else each([cards], CENTRE)
        return said

    def cells(self, text):
        """As in "seat 1 holds QS", "QS is not face down" or "the centre has QS and 3H"."""
        if found := re.fullmatch(r"(\w+) is (not )?(in the centre|face down)", text):
            cards, place = [found[1]], PILE if found[3] == "face down" else CENTRE
            return none(cards, [place]) if found[2] else each(cards, place)
        place, verb, cards = re.fullmatch("(.+?) (holds|has|does not hold) (.+)", text).groups()
        return none([cards], [place]) if "not" in verb else each(items(cards), place)

    def is_given(self, said):
        if said in self.given:
            return True
        if said.yes or len(said.no) != 1:
            return False
        ((card, place),) = said.no
        return any(
            one.yes and not one.no and all(c == card and at != place for c, at in one.yes)
            for one in self.given
        )

    def need(self, premises):
        for said in premises:
            require(self.is_given(said), f"nothing that it cites says {said}")

    def left_for(self, place, cards):
        return {card for card in cards if not self.is_given(*none([card], [place]))}

    def held_by(self, place):
        return {card for card in self.deck.cards if self.is_given(some([card], [place]))}

    def others(self, cards):
        return set(self.deck.cards) - set(cards)

    def _exactly(self, cards, place):
        return each(cards, place) + none(self.others(cards), [place])

    # Notes

    def noted(self, event, said):
        require(set(said) <= set(self.notes[int(event)]), "the record does not say so")
        return said

    WHEN = r"(?:At|By) event (\d+)(?: \(line \d+\))?, "

    @form(WHEN + r"(seat \d) was found not to hold (.+)")
    @form(WHEN + r"(seat \d) (?:had )?passed when .+ asked for (.+), so holds n.+")
    def _passed(self, event, who, cards):
        return self.noted(event, none(items(cards), [who]))

    @form(WHEN + r"(.+) (?:showed|owes) seat \d a card, so (?:one of them )?holds (.+)")
    @form(WHEN + r"(seat \d) (?:showed|was found to hold) (?!seat)(.+)")
    def _showed(self, event, who, cards):
        return self.noted(event, [some(items(cards), items(who))])

    @form(WHEN + r".+ was the next to show, so (.+) holds (.+) only if (.+) does")
    def _skipped(self, event, skipped, cards, earlier):
        return self.noted(event, only_if(items(cards), items(skipped), items(earlier)))

    @form(WHEN + r"(.+) was found (not )?to be (in the centre|face down)")
    def _found(self, event, cards, negated, where):
        cell = items(cards), [PILE if where == "face down" else CENTRE]
        return self.noted(event, none(*cell) if negated else [some(*cell)])

    @form(WHEN + r"seat \d wrongly guessed (.+), so they are not all in the centre")
    def _guessed(self, event, cards):
        return self.noted(event, [Said(no=some(items(cards), [CENTRE]).yes)])

    @form(WHEN + r"seat \d (?:rightly guessed|saw) (.+?)(?: in the centre)?")
    def _saw(self, event, cards):
        return self.noted(event, each(items(cards), CENTRE))

    @form(WHEN + r"(seat \d) guessed wrongly and revealed a hand of (.+)")
    def _revealed(self, event, who, cards):
        return self.noted(event, self._exactly(items(cards), who))

    @form(r"The hand of seat (\d) is (?!full)(.+)")
    def _own_hand(self, seat, cards):
        require(set(items(cards)) == set(self.record.hands[int(seat)]), "that is not the hand")
        return self._exactly(items(cards), f"seat {seat}")

    @form(r"(\w+) lies face up")
    def _face_up(self, card):
        require(card in self.record.face_up, "it does not")
        return none([card], self.places)

    # Steps

    @form(r"Of (.+), all but one are ruled out for (.+?), so (.+)")
    def _one_left(self, cards, place, found):
        self.need([some(items(cards), [place])])
        left = self.left_for(place, items(cards))
        require(self.cells(found) == each(left, place), "another card is left")
        return self.cells(found)

    @form(r"Every other place is ruled out for (\w+), so (.+)")
    def _last_place(self, card, found):
        require(card not in self.record.face_up, "it lies face up")
        left = [place for place in self.places if self.left_for(place, [card])]
        require(self.cells(found) == [some([card], left)], "another place is left")
        return self.cells(found)

    @form(r"Every other (\w+) is in a hand.*, so (\w+) is in the centre")
    def _last_of_its_kind(self, kind, card):
        self.need(none(set(self.kinds[kind]) - {card}, [CENTRE]))
        return each([card], CENTRE)

    @form(r"With (\w+) in the centre, every other (\w+) is in a hand.*")
    def _kind_is_hidden(self, card, kind):
        require(card in self.kinds[kind], "it is of another kind")
        self.need(each([card], CENTRE))
        return none(set(self.kinds[kind]) - {card}, [CENTRE])

    @form(r"With (.+) in the centre, the rest of (.+) is not")
    def _rest_of_a_guess(self, hidden, guess):
        self.need([*each(items(hidden), CENTRE), Said(no=some(items(guess), [CENTRE]).yes)])
        (card,) = set(items(guess)) - set(items(hidden))
        return none([card], [CENTRE])

    @form(r"Only (\d+) cards? (?:is|are) left that (.+) could hold, so (.+)")
    def _hand_needs_all(self, count, place, found):
        left = self.left_for(place, self.deck.cards)
        require(len(left) == int(count) == min(self.sizes[place]), "more cards are left")
        require(set(self.cells(found)) <= set(each(left, place)), "other cards are left")
        return self.cells(found)

    @form(r"With (.+) (?:the hand of (seat \d)|the face-down pile) is full, so it has nothing else")
    def _full(self, cards, seat):
        require(len(items(cards)) == max(self.sizes[seat or PILE]), "it has room for more")
        self.need(each(items(cards), seat or PILE))
        return none(self.others(items(cards)), [seat or PILE])

    @form(r"No card is left over to lie face down")
    def _no_pile(self):
        require(self.sizes[PILE] == [0], "some are")
        return none(self.deck.cards, [PILE])

    @form(r"The (?:hand of (seat \d)|face-down pile) is full with these: (.+)")
    def _full_of_choices(self, seat, contents):
        place, named = seat or PILE, []
        for part in contents.split("; "):
            cards, gone = re.fullmatch(r"(.+?)(?: \(with (.+) ruled out\))?", part).groups()
            gone = items(gone) if gone else []
            self.need([some(items(cards) + gone, [place]), *none(gone, [place])])
            require(not gone or " or " in cards, "that one card is left is a step of its own")
            named += items(cards)
        require(len(set(named)) == len(named), "one card could serve twice")
        require(contents.count(";") + 1 == max(self.sizes[place]), "it has room for more")
        return none(self.others(named), [place])

    def gap_in_force(self, skipped, held, cards, seats):
        clause = some(cards, seats)
        if skipped:
            self.need(each([held], skipped))
            clause = clause._replace(no=frozenset([(held, skipped)]))
        self.need([clause])

    HELD = r"(?:(seat \d) holds (\w+), and )?"

    @form(r"Now " + HELD + r"nothing else of (.+) is left for (.+), so (.+) holds (\w+)")
    def _gap_has_one_card_left(self, skipped, held, cards, seats, holders, card):
        self.gap_in_force(skipped, held, items(cards), items(seats))
        found = some([card], items(holders))
        self.need(s for s in none(items(cards), items(seats)) if not s.no <= found.yes)
        return [found]

    @form(r"All of (.+) are ruled out for (.+), so also for (.+)")
    def _gap_skips(self, cards, earlier, skipped):
        cards, earlier, skipped = items(cards), items(earlier), items(skipped)
        self.need(only_if(cards, skipped, earlier) + none(cards, earlier))
        return none(cards, skipped)

    # Suppositions and conflicts

    @form(r"Suppose that (.+)")
    def _suppose(self, cell):
        self.supposed.append(len(self.lines))
        return self.cells(cell)

    @form(r"The supposition was wrong: (.+)")
    def _discharge(self, cell):
        start = self.supposed.pop()
        (supposed,) = self.lines[start]
        require(start in self.earlier, "it does not cite the supposition")
        require(self.cells(cell) == [Said(supposed.no, supposed.yes)], "that was not supposed")
        self.need([Said()])
        del self.in_force[self.in_force.index(start) :]
        return self.cells(cell)

    def conflict(self, premises=(), condition=True):
        self.need(premises)
        require(condition, "that is no conflict")
        return [Said()]

    @form(r"Then " + HELD + r"all of (.+) are ruled out for (.+), which cannot be")
    def _gap_is_broken(self, skipped, held, cards, seats):
        self.gap_in_force(skipped, held, items(cards), items(seats))
        return self.conflict(none(items(cards), items(seats)))

    @form(r"Then it is both true and false that (.+)")
    def _clash(self, cell):
        (said,) = self.cells(cell)
        return self.conflict([said, Said(no=said.yes)])

    @form(r"Then no place is left for (\w+)")
    def _no_place(self, card):
        return self.conflict(none([card], self.places), card not in self.record.face_up)

    @form(r"Then (.+) (?:had no card to show|has none) of (.+)")
    def _none_left(self, place, cards):
        return self.conflict([some(items(cards), [place]), *none(items(cards), [place])])

    @form(r"Then (.+) are all hidden")
    def _all_hidden(self, cards):
        guess = Said(no=some(items(cards), [CENTRE]).yes)
        return self.conflict([guess, *each(items(cards), CENTRE)])

    @form(r"Then more than one (\w+) is in the centre")
    def _two_hidden(self, kind):
        return self.conflict(condition=len(self.held_by(CENTRE) & set(self.kinds[kind])) > 1)

    @form(r"Then no (\w+) is left for the centre")
    def _none_hidden(self, kind):
        return self.conflict(none(self.kinds[kind], [CENTRE]))

    @form(r"Then (.+) holds more than (\d+) cards?")
    def _too_many(self, place, size):
        is_over = len(self.held_by(place)) > int(size) == max(self.sizes[place])
        return self.conflict(condition=is_over)

    @form(r"Then too few cards are left for (.+)")
    def _too_few(self, place):
        left = self.left_for(place, self.deck.cards)
        return self.conflict(condition=len(left) < min(self.sizes[place]))

    @form(r"Then the \d+ cards (.+) can only be with (.+), where there is room for (\d+) of them")
    def _overcrowded(self, cards, places, stated):
        cards, hands = set(items(cards)), set(items(places)) - {CENTRE}
        room = sum(max(self.sizes[hand]) - len(self.held_by(hand) - cards) for hand in hands)
        room += sum(bool(self.left_for(CENTRE, cards & set(kind))) for kind in self.deck.kinds)
        elsewhere = none(cards, set(self.places) - set(items(places)))
        is_over = len(cards - set(self.record.face_up)) > room == int(stated)
        return self.conflict(elsewhere, is_over)
