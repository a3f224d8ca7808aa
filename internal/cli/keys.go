package cli

import (
	"context"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

type keysCmd struct {
	List   keysListCmd   `cmd:"" default:"withargs" help:"List the keys that are in force."`
	Create keysCreateCmd `cmd:"" help:"Make a key, and print it this once."`
	Revoke keysRevokeCmd `cmd:"" help:"Bar a key for good."`
	Public keysPublicCmd `cmd:"" help:"Print the key that verifies checkpoints and exports."`
}

type keysListCmd struct{ clientFlags }

func (c *keysListCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	return table[api.Key]{
		header: []string{"ID", "NAME", "ROLE", "USER", "CREATED"},
		row:    func(k api.Key) []string { return []string{k.ID, k.Name, string(k.Role), k.User, showTime(k.CreatedAt)} },
		empty:  "No keys.",
	}.print(stdio, c.outputFlags, backend.Keys(ctx))
}

type keysCreateCmd struct {
	Role onceward.Role `required:"" enum:"admin,backend,agent,auditor" help:"One of ${enum}."`
	User string        `placeholder:"USER" help:"The user that an agent key acts for."`
	Name string        `env:"-" placeholder:"NAME" help:"What to call the key. An approval shows it as who asks."`
	clientFlags
}

func (c *keysCreateCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	key, err := backend.CreateKey(ctx, api.CreateKey{Role: c.Role, User: c.User, Name: c.Name})
	if err != nil {
		return err
	}
	if !c.JSON {
		defer stdio.notef("This %s key has the id %s. It cannot be shown again.", key.Role, key.ID)
	}
	return c.print(stdio, key, key.Secret)
}

type keysRevokeCmd struct {
	ID string `arg:"" name:"id" help:"The key's id, not the key itself."`
	clientFlags
}

func (c *keysRevokeCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	if err := backend.RevokeKey(ctx, c.ID); err != nil {
		return err
	}
	return c.print(stdio, removed{c.ID}, "Revoked key "+c.ID+".")
}
