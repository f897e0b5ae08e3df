package measure

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"glimpse/tools/gallery"
)

const folds = 3

// A round is one model to pack and probe.
type round struct {
	number    int
	names     []string
	strangers map[string]bool
	// heldBack are the paths of the photos drawn as probes.
	heldBack map[string]bool
	// A round counts towards rank-1 if it is ranked, and towards the figures at a threshold if it is open.
	ranked, open bool
}

func (s *study) plan() ([]round, error) {
	usable := map[string][]string{}
	for _, photo := range s.photos {
		if photo.Role == gallery.Enrol && photo.Err == nil && !slices.Contains(usable[photo.Person], photo.Path) {
			usable[photo.Person] = append(usable[photo.Person], photo.Path)
		}
	}
	names := slices.Sorted(maps.Keys(usable))
	if s.Enrol > len(names) {
		return nil, fmt.Errorf("cannot enrol %d of %d people", s.Enrol, len(names))
	}
	draws := 1
	if s.drawn || s.Enrol > 0 {
		draws = s.Draws
	}
	var rounds []round
	for draw := range draws {
		random := rand.New(rand.NewPCG(s.Seed, uint64(draw)))
		var heldBack map[string]bool
		if s.drawn {
			if heldBack = holdBack(names, usable, random); len(heldBack) == 0 {
				return nil, errors.New("nobody has a second photo to serve as a probe")
			}
		}
		for _, r := range s.chooseStrangers(names, random) {
			r.number, r.heldBack = len(rounds), heldBack
			rounds = append(rounds, r)
		}
	}
	return rounds, nil
}

// holdBack draws half of each person's photos, rounded down.
func holdBack(names []string, photos map[string][]string, random *rand.Rand) map[string]bool {
	held := map[string]bool{}
	for _, name := range names {
		paths := photos[name]
		for _, i := range random.Perm(len(paths))[:len(paths)/2] {
			held[paths[i]] = true
		}
	}
	return held
}

// chooseStrangers returns the rounds of one draw.
func (s *study) chooseStrangers(names []string, random *rand.Rand) []round {
	if s.Enrol > 0 {
		order := random.Perm(len(names))
		r := s.newRound(names, func(person int) bool { return order[person] >= s.Enrol })
		r.ranked, r.open = true, true
		return []round{r}
	}
	everyone := s.newRound(names, func(int) bool { return false })
	everyone.ranked, everyone.open = true, len(names) == 1
	if s.ClosedSet || len(names) == 1 {
		return []round{everyone}
	}
	var rounds []round
	if len(s.probes) > 0 {
		rounds = append(rounds, everyone)
	}
	for fold := range min(folds, len(names)) {
		r := s.newRound(names, func(person int) bool { return person%folds == fold })
		r.open = true
		rounds = append(rounds, r)
	}
	return rounds
}

// newRound enrols all but the strangers. Someone who has only probes is always a stranger.
func (s *study) newRound(names []string, stranger func(person int) bool) round {
	r := round{strangers: map[string]bool{}}
	for _, p := range s.probes {
		r.strangers[p.Person] = true
	}
	for person, name := range names {
		if r.strangers[name] = stranger(person); !r.strangers[name] {
			r.names = append(r.names, name)
		}
	}
	return r
}
