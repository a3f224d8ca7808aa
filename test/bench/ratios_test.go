package bench_test

import (
	"fmt"
	"slices"
)

// figures are one measure, taken once in each round.
type figures []float64

func (f figures) median() float64 { return slices.Sorted(slices.Values(f))[len(f)/2] }

// format gives the median, and then the range.
func (f figures) format(verb string) string {
	if len(f) == 1 {
		return fmt.Sprintf(verb, f[0])
	}
	return fmt.Sprintf(verb+" ("+verb+" to "+verb+")", f.median(), slices.Min(f), slices.Max(f))
}

// over divides each figure by that of the same round.
func (f figures) over(other figures) figures {
	ratios := make(figures, len(f))
	for i := range f {
		ratios[i] = f[i] / other[i]
	}
	return ratios
}

// inTurns takes each measure once a round, which spreads the machine's drift over them all.
func inTurns(rounds int, measures ...func() float64) []figures {
	taken := make([]figures, len(measures))
	for range rounds {
		for i, measure := range measures {
			taken[i] = append(taken[i], measure())
		}
	}
	return taken
}

// bestOf returns the best figure of each round.
func bestOf(all []figures, best func([]float64) float64) figures {
	ofRounds := make(figures, len(all[0]))
	for round := range ofRounds {
		var ofRound []float64
		for _, f := range all {
			ofRound = append(ofRound, f[round])
		}
		ofRounds[round] = best(ofRound)
	}
	return ofRounds
}
