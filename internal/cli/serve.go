package cli

import (
	"context"
	"crypto/tls"
	"fmt"

	"github.com/rs/zerolog"
)

type serveCmd struct {
	nodeFlags
	TLSCert string `name:"tls-cert" and:"tls" placeholder:"FILE" help:"Serve HTTPS with this certificate chain, in PEM."`
	TLSKey  string `name:"tls-key" and:"tls" placeholder:"FILE" help:"The certificate's private key, in PEM."`
}

func (c *serveCmd) Run(ctx context.Context, stdio Stdio) error {
	relaxTimers()
	go tuneGC(ctx)
	log := c.logger(stdio, nil, zerolog.InfoLevel)
	config, err := c.config(log)
	if err != nil {
		return err
	}
	if c.TLSCert != "" || c.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return fmt.Errorf("load --tls-cert and --tls-key: %w", err)
		}
		config.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	node, err := listen(ctx, c.Listen, config)
	if err != nil {
		return err
	}
	log.Info().Str("url", node.url).Stringer("listen", node.listener.Addr()).Str("data", config.Data).Str("version", config.Version).Msg("serving")
	if err := node.serve(ctx); err != nil {
		return err
	}
	log.Info().Msg("stopped")
	return nil
}
