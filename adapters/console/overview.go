package console

import (
	"fmt"
	"slices"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/projections/activity"
)

// recentCalls is how many calls the overview lists.
const recentCalls = 6

// period is a stretch of time, up to now, that the charts can show.
type period struct {
	Name   string
	step   time.Duration
	steps  int
	layout string
}

func periods() []period {
	return []period{
		{"hour", time.Minute, 60, "15:04"},
		{"day", 30 * time.Minute, 48, "15:04"},
		{"week", 3 * time.Hour, 56, "Mon 15:04"},
		{"month", 24 * time.Hour, 30, "2 Jan"},
	}
}

type overviewPage struct {
	Periods []period
	Period  string
	// since is when the period began.
	since             time.Time
	Settled           int64
	Results           map[string]int64
	SuccessRate       percent
	P50, P99          onceward.Millis
	Outcomes, Latency chart
	Recent            []callRow
}

func (c *Console) overview(v visit) (page, error) {
	if !v.May(access.Audit) { // the charts count every user's calls
		return c.listOfCalls(v)
	}
	body := overviewPage{Periods: periods(), Results: map[string]int64{}}
	shown := body.Periods[max(0, slices.IndexFunc(body.Periods, func(p period) bool { return p.Name == v.FormValue("period") }))]
	now := c.config.Clock.Now().Time()
	points, err := c.activity.Series(v.Context(), v.who, now.Add(-shown.step*time.Duration(shown.steps-1)), now, shown.step)
	if err != nil {
		return page{}, err
	}
	body.plot(shown, points)
	recent, err := c.config.Queries.CallLists.List(v.Context(), v.who, api.CallFilter{}, api.Paging{Limit: recentCalls})
	body.Recent = c.rowsOf(v, recent.Items)
	return page{template: "overview", Title: "Overview", Body: body}, err
}

func (o *overviewPage) plot(shown period, points []activity.Point) {
	var (
		counts, latencies []column
		all               activity.Histogram
		names             []string
	)
	for _, point := range points {
		settled := column{Label: point.Start.UTC().Format(shown.layout)}
		latency := settled
		for _, outcome := range outcomes() {
			settled.Values = append(settled.Values, point.Outcomes[outcome])
			o.Settled += point.Outcomes[outcome]
			o.Results[string(outcome)] += point.Outcomes[outcome]
		}
		if h := point.Latency; h.Count() > 0 {
			latency.Values = []int64{h.Quantile(0.5).Milliseconds(), h.Quantile(0.99).Milliseconds()}
		}
		counts, latencies, all = append(counts, settled), append(latencies, latency), all.Add(point.Latency)
	}
	for _, outcome := range outcomes() {
		names = append(names, string(outcome))
	}
	succeeded := o.Results[string(onceward.Succeeded)]
	o.Period, o.since, o.SuccessRate = shown.Name, points[0].Start, share(succeeded, o.Settled)
	o.P50, o.P99 = onceward.MillisOf(all.Quantile(0.5)), onceward.MillisOf(all.Quantile(0.99))
	o.Outcomes = stackedBars(names, counts)
	o.Outcomes.Summary = fmt.Sprintf("Outcomes in the last %s: %s of %s calls succeeded", shown.Name, count(succeeded), count(o.Settled))
	o.Latency = latencyCurves([]string{"p50", "p99"}, latencies)
	o.Latency.Summary = fmt.Sprintf("Latency in the last %s: the median is about %s", shown.Name, duration(o.P50))
}

// Calls returns the address of the period's settled calls with a result, or with any if that is empty.
func (o overviewPage) Calls(result onceward.Outcome) string {
	filter := api.CallFilter{Since: o.since, Result: result}
	if result == "" {
		filter.State = onceward.Settled
	}
	return addressOf("/calls", filter)
}
