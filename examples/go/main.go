// Command khfs-example plays The King of Hearts Has Five Sons under the standard
// rules, for 4 or 5 players. It speaks spec/protocol.md on standard input and
// output. IDs such as ASK-1 are in spec/rules.md.
package main

import (
	"encoding/json"
	"io"
	"log"
	"math/bits"
	"math/rand"
	"os"
	"strings"
	"time"
)

// object is a JSON object. Requests are not decoded into structs, since those
// match keys in any case and the protocol says that unknown keys are ignored.
type object = map[string]any

var deck = strings.Fields("JC JD JH JS QC QD QH QS KC KD KH KS AH 2H 3H 4H 5H 6H 7H 8H 9H 10H")

var standard = object{
	"deck": "khfs", "leftovers": "none", "turns": "in_order", "out_players_ask": false,
	"accusers": "anyone", "wrong_guess": "secret", "last_player": "plays_on",
}

// set has bit i for deck[i]. It has no order, so no order can leak (VIEW-7).
type set uint

const (
	pictures set = 1<<12 - 1 // DECK-1
	numbers  set = (1<<10 - 1) << 12
	dealt        = 20 // the cards outside the centre
	nobody       = -1
)

// parse returns the empty set, which no rule accepts, if a card is unknown or repeated.
func parse(list any) (s set) {
	names := list.([]any)
	for _, name := range names {
		for i, card := range deck {
			if name == card {
				s |= 1 << i
			}
		}
	}
	if s.size() != len(names) {
		return 0
	}
	return s
}

func (s set) size() int { return bits.OnesCount(uint(s)) }

func (s set) isPair() bool { return (s&pictures).size() == 1 && (s&numbers).size() == 1 }

func (s set) names() []string {
	names := []string{}
	for i, card := range deck {
		if s&(1<<i) != 0 {
			names = append(names, card)
		}
	}
	return names
}

// supported lets an option be set only to its standard value (OPTION-1).
func supported(rules any, seats int) bool {
	for name, value := range rules.(object) {
		if want, known := standard[name]; !known || value != want {
			return false
		}
	}
	return seats == 4 || seats == 5
}

// deal draws the centre and shuffles the rest as one pack (DEAL-5).
func deal(seats int) object {
	centre := set(1)<<rand.Intn(12) | set(1)<<(12+rand.Intn(10))
	pack := ((pictures | numbers) &^ centre).names()
	rand.Shuffle(len(pack), func(i, j int) { pack[i], pack[j] = pack[j], pack[i] })
	hands := make([][]string, seats)
	for i, card := range pack {
		hands[i%seats] = append(hands[i%seats], card)
	}
	return object{"solution": centre.names(), "hands": hands}
}

// A witness is a seat or the spectator, and keeps only what it was told.
type witness struct {
	hand   set
	out    bool
	events []object
}

type game struct {
	seats            []witness
	spectator        witness
	centre, question set
	phase            string
	asker, winner    int
	toAct            int // the seat to ask or to show
}

// newGame returns nil if the deal is illegal.
func newGame(solution any, hands []any) *game {
	g := &game{centre: parse(solution), phase: "ask", asker: nobody, winner: nobody}
	placed := g.centre
	for _, list := range hands {
		hand := parse(list)
		if hand&placed != 0 || hand.size() != dealt/len(hands) { // DEAL-2, DEAL-3
			return nil
		}
		placed |= hand
		g.seats = append(g.seats, witness{hand: hand})
	}
	if !g.centre.isPair() { // DEAL-1
		return nil
	}
	return g // with seat 0 to act (TURN-2)
}

// tell gives an event to everyone, with its secret keys null except for the insiders.
func (g *game) tell(event, secrets object, insiders ...int) {
	public, private := object{}, object{}
	for key, value := range event {
		public[key], private[key] = value, value
	}
	for key, value := range secrets {
		public[key], private[key] = nil, value
	}
	g.spectator.events = append(g.spectator.events, public)
	for i := range g.seats {
		g.seats[i].events = append(g.seats[i].events, public)
	}
	for _, i := range insiders {
		g.seats[i].events[len(g.seats[i].events)-1] = private
	}
}

// nextTurn finds the next seat to ask (TURN-1, TURN-3) or ends the game (END-1).
func (g *game) nextTurn() {
	for step := 1; step <= len(g.seats); step++ {
		if seat := (g.asker + step) % len(g.seats); !g.seats[seat].out {
			g.phase, g.toAct = "ask", seat
			return
		}
	}
	g.phase, g.toAct = "over", nobody
}

func (g *game) ask(seat int, cards set) bool {
	if !cards.isPair() || g.phase != "ask" || seat != g.toAct { // ASK-1, ASK-3, TURN-3
		return false
	}
	g.asker, g.question = seat, cards
	g.tell(object{"type": "ask", "player": seat, "cards": cards.names()}, nil)
	for step := 1; step < len(g.seats); step++ {
		other := (seat + step) % len(g.seats)
		if g.seats[other].hand&cards != 0 { // ANSWER-2
			g.phase, g.toAct = "show", other
			return true
		}
		g.tell(object{"type": "pass", "player": other}, nil) // ANSWER-1
	}
	g.nextTurn() // ANSWER-4
	return true
}

func (g *game) show(seat int, card set) bool {
	if g.phase != "show" || seat != g.toAct || card&g.question&g.seats[seat].hand == 0 {
		return false // SHOW-1 to SHOW-3
	}
	secret := object{"card": card.names()[0]}
	g.tell(object{"type": "show", "player": seat}, secret, seat, g.asker) // VIEW-3
	g.nextTurn()
	return true
}

func (g *game) accuse(seat int, cards set) bool {
	if !cards.isPair() || g.asker == nobody || g.phase != "ask" || g.seats[seat].out {
		return false // ACCUSE-1 to ACCUSE-4
	}
	event := object{"type": "accuse", "player": seat, "correct": cards == g.centre}
	if cards == g.centre {
		event["cards"], event["solution"] = cards.names(), cards.names() // VIEW-6
		g.tell(event, nil)
		g.phase, g.toAct, g.winner = "over", nobody, seat // ACCUSE-6
		return true
	}
	secrets := object{"cards": cards.names(), "solution": g.centre.names()}
	g.tell(event, secrets, seat) // VIEW-4, VIEW-5
	g.seats[seat].out = true     // ACCUSE-7
	g.nextTurn()
	return true
}

// act reports whether the action was legal. None is in phase "over" (PLAY-2).
func (g *game) act(action object) bool {
	seat := action["player"].(float64)
	switch {
	case seat < 0 || seat >= float64(len(g.seats)): // PLAY-1
		return false
	case action["type"] == "ask":
		return g.ask(int(seat), parse(action["cards"]))
	case action["type"] == "show":
		return g.show(int(seat), parse([]any{action["card"]}))
	default:
		return g.accuse(int(seat), parse(action["cards"]))
	}
}

func (g *game) view(player any) object {
	viewer := g.spectator
	if player != nil {
		viewer = g.seats[int(player.(float64))]
	}
	sizes, out := []int{}, []int{}
	for i, seat := range g.seats {
		sizes = append(sizes, seat.hand.size())
		if seat.out {
			out = append(out, i)
		}
	}
	return object{
		"hand": viewer.hand.names(), "hand_sizes": sizes, "out": out,
		"phase": g.phase, "to_act": orNull(g.toAct), "winner": orNull(g.winner),
		"events": append([]object{}, viewer.events...), // [], not null, when empty
	}
}

func orNull(seat int) any {
	if seat == nobody {
		return nil
	}
	return seat
}

func main() {
	rand.Seed(time.Now().UnixNano()) // before Go 1.20, every run would deal the same cards
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var g *game
	for {
		var request object
		if err := in.Decode(&request); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		reply := object{"ok": false}
		switch request["op"] {
		case "hello":
			reply = object{"protocol": 1, "name": "khfs Go example", "deals": true}
		case "deal":
			if seats := int(request["players"].(float64)); supported(request["rules"], seats) {
				reply = deal(seats)
			}
		case "new":
			if hands := request["hands"].([]any); supported(request["rules"], len(hands)) {
				g = newGame(request["solution"], hands)
				reply["ok"] = g != nil
			}
		case "act":
			reply["ok"] = g.act(request["action"].(object))
		case "view":
			reply = g.view(request["player"])
		}
		if err := out.Encode(reply); err != nil {
			log.Fatal(err)
		}
	}
}
