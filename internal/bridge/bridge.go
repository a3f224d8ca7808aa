// Package bridge runs the standard desktop for a parent process, the app, which
// supplies its own tools and approval dialog as JSON lines. docs/stdio.md has the protocol.
package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/tool"
)

// errProtocol is in the chain of each error that is the app's own.
var errProtocol = errors.New("the app broke the stdio protocol")

// Run is desktop.Run for the app that writes in and reads out. It also ends, with nil, when in does.
// It returns only when the app has answered for each of its actions or has closed in.
func Run(ctx context.Context, options desktop.Options, in io.Reader, out io.Writer) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	app := connect(in, out, end)
	defer app.close()

	var err error
	select {
	case start := <-app.started:
		if options, err = app.configure(options, start); err == nil {
			err = desktop.Run(ctx, options)
		}
	case <-ctx.Done():
	}
	if cause := context.Cause(ctx); errors.Is(cause, errProtocol) {
		return cause // the app was told at once
	}
	if err != nil {
		app.sendError(err)
	}
	return err
}

// configure adds what the app offers to options.
func (a *app) configure(options desktop.Options, start startMessage) (desktop.Options, error) {
	if start.Version != version {
		return options, fmt.Errorf("%w: it speaks version %d, and this program version %d", errProtocol, start.Version, version)
	}
	named := map[string]bool{}
	for _, t := range start.Tools {
		if err := onceward.ToolNames.Check(t.Name); err != nil {
			return options, fmt.Errorf("%w: %w", errProtocol, err)
		}
		if named[t.Name] {
			return options, fmt.Errorf("%w: the tool %s is listed twice", errProtocol, t.Name)
		}
		named[t.Name] = true
		options.Tools = append(options.Tools, tool.Tool{
			Name: t.Name, Title: t.Title, Description: t.Description, InputSchema: t.InputSchema, Annotations: t.Annotations, ReadOnly: t.ReadOnly,
			Run: func(ctx context.Context, call tool.Call) tool.Result { return a.run(ctx, t.Name, call) },
		})
	}
	options.OnlyOwnTools = !start.StandardTools
	if start.Asks {
		options.Asker = a
	}
	options.Ready = func(deviceID string) { a.send(nil, readyMessage{header{Type: kindReady}, deviceID}) }
	return options, nil
}

// sendError sends the error that ends the desktop.
func (a *app) sendError(err error) {
	code := "failed"
	switch {
	case errors.Is(err, errProtocol):
		code = "protocol"
	case errors.Is(err, desktop.ErrSignedOut):
		code = "signed_out"
	case errors.Is(err, desktop.ErrRevoked):
		code = "revoked"
	case errors.Is(err, desktop.ErrDisabled):
		code = "disabled"
	}
	a.send(nil, errorMessage{header{Type: kindError}, code, api.Visible(err.Error())})
}
