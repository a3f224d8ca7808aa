package cli

import (
	"context"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward/adapters/mcp"
)

type mcpCmd struct {
	Server string `placeholder:"URL" help:"The server (default: the one running on the data folder)."`
	Key    string `placeholder:"KEY" help:"An agent key."`
	dataFlag
}

func (c *mcpCmd) Run(ctx context.Context, stdio Stdio) error {
	if c.Key == "" { // it never falls back to the admin key, with which an agent could approve its own calls
		return usageError("give an agent key as ONCEWARD_KEY; make one with `onceward keys create --role agent --user USER`")
	}
	url, key, err := serverFlags{Server: c.Server, Key: c.Key, dataFlag: c.dataFlag}.locate()
	if err != nil {
		return err
	}
	err = mcp.Relay{Server: url, Key: key, Version: version()}.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(stdio.In), Writer: unclosed{stdio.Out}})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }
