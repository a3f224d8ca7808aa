package budget_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/budget"
)

type ms = onceward.Millis

func TestLeftAndCanStart(t *testing.T) {
	for _, c := range []struct {
		total, minTime, waited, left ms
		starts                       bool
	}{
		{60000, 0, 99, 60000, true},
		{60000, 0, 100, 59900, true},
		{60000, 0, 7000, 53000, true},
		{60000, 0, 59900, 100, true},
		{60000, 0, 59901, 99, false},
		{60000, 45000, 15000, 45000, true},
		{60000, 45000, 15001, 44999, false},
		{1000, 0, 62, 1000, true},
		{1000, 0, 63, 937, true},
		{1000, 0, 960, 40, false},
		{100, 0, 87, 13, true},
		{100, 0, 88, 12, false},
		{1, 0, 0, 1, true},
		{1, 0, 5, 0, false},
	} {
		b := budget.Budget{Total: c.total, MinTime: c.minTime}
		assert.Equal(t, c.left, b.Left(c.waited), "%+v", c)
		assert.Equal(t, c.starts, b.CanStart(c.waited), "%+v", c)
	}
}

func TestStopAfter(t *testing.T) {
	for left, want := range map[ms]ms{60000: 59000, 8000: 7000, 2000: 1750, 1000: 875, 1: 1} {
		assert.Equal(t, want, budget.StopAfter(left))
	}
}

func TestTooLateIsWhereCanStartEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		total := rapid.Int64Range(1, int64(onceward.MaxBudget)).Draw(t, "total")
		b := budget.Budget{Total: ms(total), MinTime: ms(rapid.Int64Range(0, total+1).Draw(t, "minTime"))}
		near := b.TooLate() + ms(rapid.Int64Range(-200, 200).Draw(t, "offset"))
		waited := max(0, near)
		require.Equal(t, waited < b.TooLate(), b.CanStart(waited))
	})
}
