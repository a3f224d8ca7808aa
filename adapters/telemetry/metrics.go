// Package telemetry tells operators what a node does: Prometheus metrics, and the export of OpenTelemetry traces.
package telemetry

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections/live"
)

// Metrics observes a broker. Every node sees every event, so each reports the
// whole deployment, except in the metrics named onceward_node_*, which are its own.
type Metrics struct {
	registry *prometheus.Registry

	submitted                         prometheus.Counter
	settled, resolved                 *prometheus.CounterVec
	succeeded                         prometheus.Counter
	approvalWait, slotWait, startWait prometheus.Observer
	run, lateness                     prometheus.Observer
	commitEvents, commitTime          prometheus.Observer
}

// NewMetrics returns metrics that are all zero. The gauges are read at each scrape.
func NewMetrics(gauges Gauges) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), newScrape(gauges))
	with := promauto.With(m.registry)
	long := []float64{.001, .005, .025, .1, .25, 1, 2.5, 5, 15, 60, 300, 900, 3600}
	short := []float64{.001, .002, .005, .01, .025, .05, .1, .25, 1, 5, 30}
	histogram := func(name, help string, buckets []float64) prometheus.Observer {
		return with.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}

	m.submitted = with.NewCounter(prometheus.CounterOpts{Name: "onceward_calls_submitted_total", Help: "Calls submitted."})
	m.settled = with.NewCounterVec(prometheus.CounterOpts{Name: "onceward_calls_settled_total", Help: "Calls settled."}, []string{"outcome", "reason"})
	m.succeeded = m.settled.WithLabelValues(string(onceward.Succeeded), "")
	m.settled.WithLabelValues(string(onceward.OutcomeUnknown), string(onceward.LeaseLapsed)) // so that the first shows as an increase
	m.resolved = with.NewCounterVec(prometheus.CounterOpts{Name: "onceward_calls_resolved_total", Help: "Reports that came after a settlement."}, []string{"finding"})
	waits := with.NewHistogramVec(prometheus.HistogramOpts{Name: "onceward_call_wait_seconds", Help: "Waits that a call came to the end of.", Buckets: long}, []string{"wait"})
	m.approvalWait, m.slotWait, m.startWait = waits.WithLabelValues("approval"), waits.WithLabelValues("slot"), waits.WithLabelValues("start")
	m.run = histogram("onceward_call_run_seconds", "Time from a claim to the settlement.", long)
	m.lateness = histogram("onceward_deadline_lateness_seconds", "Time from a call's deadline to the event that applied it.", short)
	m.commitEvents = histogram("onceward_node_commit_events", "Events in each commit of this node.", prometheus.ExponentialBuckets(1, 2, 12))
	m.commitTime = histogram("onceward_node_commit_seconds", "Time that each commit of this node took.", short)
	return m
}

// Handler serves the metrics. A gauge that cannot be read is left out.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

// Changed counts an event. It runs while the live view is locked, so a call that succeeds costs no look-up by label.
func (m *Metrics) Changed(change live.Change) {
	before, now := change.Before, change.Event.Time
	switch data := change.Event.Data.(type) {
	case *events.CallSubmitted:
		m.submitted.Inc()
	case *events.CallResolved:
		m.resolved.WithLabelValues(string(data.Finding)).Inc()
	case *events.CallSettled:
		if data.Outcome == onceward.Succeeded {
			m.succeeded.Inc()
		} else {
			m.settled.WithLabelValues(string(data.Outcome), string(data.Reason)).Inc()
		}
	}
	if before == nil || before.State == change.After.State {
		return
	}
	if before.IsOverdue(now) {
		m.lateness.Observe(seconds(now.Sub(before.Deadline)))
	}
	switch {
	case before.State == onceward.AwaitingApproval:
		m.approvalWait.Observe(seconds(now.Sub(before.SubmittedAt)))
	case before.State == onceward.Queued && before.Joined:
		m.slotWait.Observe(seconds(before.Waited(now)))
	case before.State == onceward.Running:
		m.run.Observe(seconds(now.Sub(before.BudgetEnd) + before.Claimed.TimeLeft))
	case change.After.State == onceward.Running:
		m.startWait.Observe(seconds(before.Waited(now)))
	}
}

// Committed counts one of this node's commits.
func (m *Metrics) Committed(events int, took time.Duration) {
	m.commitEvents.Observe(float64(events))
	m.commitTime.Observe(took.Seconds())
}

func seconds(m onceward.Millis) float64 { return m.Duration().Seconds() }
