package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/onceward/onceward/api"
)

type devicesCmd struct {
	List   devicesListCmd   `cmd:"" default:"withargs" help:"List the desktops."`
	Pair   devicesPairCmd   `cmd:"" help:"Print a code with which a desktop can sign in, once."`
	Revoke devicesRevokeCmd `cmd:"" help:"Bar a desktop for good, and end its turns."`
}

type devicesListCmd struct {
	User string `placeholder:"USER" help:"Only this user's desktops."`
	clientFlags
}

func (c *devicesListCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	return table[api.Device]{
		header: []string{"ID", "NAME", "USER", "PLATFORM", "PRESENCE", "LAST SEEN", "TOOLS"},
		row: func(d api.Device) []string {
			presence := string(d.Presence)
			if !d.SignedIn {
				presence = "signed out"
			}
			return []string{d.ID, d.Name, d.User, d.Platform, presence, showTime(d.LastSeenAt), strconv.Itoa(len(d.Tools))}
		},
		empty: "No desktops. Add one with: onceward devices pair --user USER",
	}.print(stdio, c.outputFlags, backend.Devices(ctx, c.User))
}

type devicesPairCmd struct {
	User string `required:"" placeholder:"USER" help:"The user whose desktop it will be."`
	clientFlags
}

func (c *devicesPairCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	pairing, err := backend.CreatePairing(ctx, c.User)
	if err != nil {
		return err
	}
	if url, _, err := c.locate(); err == nil && !c.JSON {
		defer fmt.Fprintf(stdio.Err, "It works once, until %s. On the desktop, run:\n\n  onceward desktop --server %s --pair %s\n\n"+
			"That shares the folder that it is run in with the user's agents. Add --root FOLDER to share another.\n",
			showTime(pairing.ExpiresAt), api.Visible(quote(url)), api.Visible(pairing.Code))
	}
	return c.print(stdio, pairing, pairing.Code)
}

type devicesRevokeCmd struct {
	ID string `arg:"" name:"id" help:"The desktop's id."`
	clientFlags
}

func (c *devicesRevokeCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	if err := backend.RevokeDevice(ctx, c.ID); err != nil {
		return err
	}
	return c.print(stdio, removed{c.ID}, "Revoked device "+c.ID+".")
}
