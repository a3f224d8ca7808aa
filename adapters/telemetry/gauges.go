package telemetry

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

const scrapeTimeout = 2 * time.Second

// Gauges read how a node stands.
type Gauges struct {
	DevicesConnected func() int
	Head             func(context.Context) (events.Position, error)
	// Projections returns the position of each, by name.
	Projections func(context.Context) (map[string]events.Position, error)
	Publishers  func(context.Context) ([]api.Publisher, error)
}

// scrape is the collector of the Gauges.
type scrape struct {
	gauges                                                        Gauges
	devices, head, projectionLag, publisherLag, stalled, poisoned *prometheus.Desc
}

func newScrape(gauges Gauges) scrape {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	return scrape{
		gauges:        gauges,
		devices:       describe("onceward_node_devices_connected", "Devices whose doorbell is connected to this node."),
		head:          describe("onceward_log_position", "The position of the newest event."),
		projectionLag: describe("onceward_projection_lag", "Positions by which a projection is behind the log.", "projection"),
		publisherLag:  describe("onceward_publisher_lag", "Positions by which a publisher is behind the log.", "publisher"),
		stalled:       describe("onceward_publisher_stalled", "1 while a publisher's last attempt has failed.", "publisher"),
		poisoned:      describe("onceward_publisher_poisoned", "Events in a publisher's poison queue.", "publisher"),
	}
}

// Describe sends nothing, so that registering does not read the store.
func (scrape) Describe(chan<- *prometheus.Desc) {}

func (s scrape) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value int64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	gauge(s.devices, int64(s.gauges.DevicesConnected()))

	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	head, err := s.gauges.Head(ctx)
	if err != nil {
		return
	}
	gauge(s.head, int64(head))
	positions, _ := s.gauges.Projections(ctx) // what cannot be read is left out
	for name, position := range positions {
		gauge(s.projectionLag, int64(max(head-position, 0)), name)
	}
	publishers, _ := s.gauges.Publishers(ctx) // likewise
	for _, p := range publishers {
		gauge(s.publisherLag, max(int64(head)-p.Position, 0), p.Name)
		gauge(s.stalled, int64(min(len(p.Failure), 1)), p.Name)
		gauge(s.poisoned, int64(len(p.Poisoned)), p.Name)
	}
}
