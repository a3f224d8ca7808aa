package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

const flushTimeout = 3 * time.Second

// ExportTraces returns a provider whose spans go out by OTLP over HTTP, as the
// standard OTEL_ variables say. Unless they name an endpoint, the provider is nil.
// flush sends what is left, and must be called before the process ends.
func ExportTraces(ctx context.Context, service, version string, log zerolog.Logger) (provider trace.TracerProvider, flush func(), err error) {
	endpoint := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"))
	if endpoint == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || strings.EqualFold(os.Getenv("OTEL_TRACES_EXPORTER"), "none") {
		return nil, func() {}, nil
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn().Err(err).Msg("could not export traces") }))
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("set up traces; check the OTEL_ variables: %w", err)
	}
	source, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", service), attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		return nil, nil, fmt.Errorf("set up traces; check OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	exporting := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(source))
	return exporting, func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := exporting.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}
