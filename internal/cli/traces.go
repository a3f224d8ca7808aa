package cli

import (
	"context"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace"

	"github.com/onceward/onceward/adapters/telemetry"
)

// exportTraces is telemetry.ExportTraces, and also sets the global provider, which a desktop uses.
func exportTraces(ctx context.Context, service string, log zerolog.Logger) (provider trace.TracerProvider, flush func(), err error) {
	if provider, flush, err = telemetry.ExportTraces(ctx, service, version(), log); provider != nil {
		otel.SetTracerProvider(provider)
	}
	return provider, flush, err
}
