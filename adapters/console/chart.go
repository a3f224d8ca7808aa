package console

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/onceward/onceward"
)

// percent is a place in a drawing. Drawings are laid out in percent, so that
// they fit any width while their text keeps its size.
type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// Floor rounds down to a tenth, so that only all is 100%.
func (p percent) Floor() string { return fmt.Sprintf("%g%%", math.Floor(10*float64(p))/10) }

func share(part, whole int64) percent { return 100 * percent(part) / percent(max(whole, 1)) }

// chart is a drawing of values over equal spans of time.
type chart struct {
	// Summary says what the chart shows to someone who cannot see it.
	Summary      string
	Series       []string
	Levels, Time []tick
	Bars         []bar
	Curves       []curve
}

type tick struct {
	At    percent
	Label string
}

type bar struct {
	Series, Title       string
	X, Y, Width, Height percent
}

type curve struct {
	Series string
	// Path is in a box of 100 by 100.
	Path   string
	Points []point
}

type point struct {
	X, Y  percent
	Title string
}

// column holds one span of time. Values has one entry a series, or none if nothing happened.
type column struct {
	Label  string
	Values []int64
}

// stackedBars draws each column's values on top of one another.
func stackedBars(series []string, columns []column) chart {
	var highest int64
	for _, col := range columns {
		var sum int64
		for _, value := range col.Values {
			sum += value
		}
		highest = max(highest, sum)
	}
	const levels = 4
	c, step := overTime(series, columns), roundUp(float64(highest)/levels)
	top := max(1, (highest+step-1)/step) * step
	for value := int64(0); value <= top; value += step {
		c.Levels = append(c.Levels, tick{100 - share(value, top), count(value)})
	}
	width := share(1, int64(len(columns)))
	for i, col := range columns {
		y := percent(100)
		for s, value := range col.Values {
			if value == 0 {
				continue
			}
			height := share(value, top)
			y -= height
			c.Bars = append(c.Bars, bar{
				Series: series[s], X: (percent(i) + 0.12) * width, Y: y, Width: 0.76 * width, Height: height,
				Title: fmt.Sprintf("%s: %s %s", col.Label, count(value), words(series[s])),
			})
		}
	}
	return c
}

// latencyCurves draws a line for each series of durations, with a gap wherever a
// column is empty. The scale is logarithmic: one wait for a person would flatten all else.
func latencyCurves(series []string, columns []column) chart {
	lowest, highest := int64(math.MaxInt64), int64(0)
	for _, col := range columns {
		for _, value := range col.Values {
			lowest, highest = min(lowest, value), max(highest, value)
		}
	}
	levels := []onceward.Millis{1, 10, 100, onceward.Second, 10 * onceward.Second, onceward.Minute, 10 * onceward.Minute, onceward.Hour, 24 * onceward.Hour}
	for len(levels) > 2 && int64(levels[1]) <= lowest {
		levels = levels[1:]
	}
	for len(levels) > 2 && int64(levels[len(levels)-2]) >= highest {
		levels = levels[:len(levels)-1]
	}
	bottom, top := levels[0], levels[len(levels)-1]
	yOf := func(m onceward.Millis) percent {
		return percent(100 * math.Log(float64(top)/float64(min(max(m, bottom), top))) / math.Log(float64(top)/float64(bottom)))
	}

	c := overTime(series, columns)
	for _, level := range levels {
		c.Levels = append(c.Levels, tick{yOf(level), duration(level)})
	}
	for s, name := range series {
		line, path, pen := curve{Series: name}, new(strings.Builder), 'M'
		for i, col := range columns {
			if len(col.Values) == 0 {
				pen = 'M'
				continue
			}
			value := onceward.Millis(col.Values[s])
			p := point{middleOf(i, columns), yOf(value), fmt.Sprintf("%s: %s %s", col.Label, name, duration(value))}
			fmt.Fprintf(path, "%c%.2f %.2f", pen, float64(p.X), float64(p.Y))
			line.Points, pen = append(line.Points, p), 'L'
		}
		line.Path = path.String()
		c.Curves = append(c.Curves, line)
	}
	slices.Reverse(c.Curves) // the first series is drawn on top
	return c
}

// overTime returns a chart that has only its axis of time.
func overTime(series []string, columns []column) chart {
	const labels = 4
	c := chart{Series: series}
	for i := range min(labels, len(columns)) {
		at := (2*i + 1) * len(columns) / (2 * labels)
		c.Time = append(c.Time, tick{middleOf(at, columns), columns[at].Label})
	}
	return c
}

func middleOf(i int, columns []column) percent { return share(int64(2*i+1), int64(2*len(columns))) }

// roundUp returns the first of 1, 2, 5, 10, 20, 50 and so on that is at least x.
func roundUp(x float64) int64 {
	power := math.Pow(10, math.Floor(math.Log10(max(x, 1))))
	for _, factor := range []float64{1, 2, 5} {
		if x <= factor*power {
			return int64(factor * power)
		}
	}
	return int64(10 * power)
}
