package httpapi

import (
	"net/http"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/onceward/onceward/domain/access"
)

func (a *API) metricsRoutes(metrics http.Handler) {
	if metrics == nil {
		return
	}
	stream(a, route{
		method: http.MethodGet, path: "/metrics", id: "getMetrics", action: access.Audit, streams: "text/plain",
		summary: "Read the Prometheus metrics",
	}, func(r *request) error {
		_ = http.NewResponseController(r.w).SetWriteDeadline(a.deadlineFor(0)) // if it fails, so does the write
		metrics.ServeHTTP(r.w, r.http)
		return nil
	})
}

// traced runs the request's route. If the caller sent a traceparent, it does so in
// a span of that trace, which the request's events and its call's runner then continue.
func (r *request) traced() error {
	if r.api.tracer == nil || r.caller.Trace == "" {
		return r.route.run(r)
	}
	var w3c propagation.TraceContext
	carrier := propagation.MapCarrier{"traceparent": r.caller.Trace}
	ctx, span := r.api.tracer.Start(w3c.Extract(r.ctx, carrier), r.route.method+" "+r.route.path,
		trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(attribute.String("http.route", r.route.path)))
	defer span.End()
	w3c.Inject(ctx, carrier)
	r.caller.Trace = carrier.Get("traceparent")
	err := r.route.run(r)
	if err != nil {
		span.SetStatus(codes.Error, string(failureOf(err).code))
	}
	return err
}
