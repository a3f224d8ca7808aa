package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/onceward/onceward/api"
)

type grantsCmd struct {
	List     grantsListCmd     `cmd:"" default:"withargs" help:"List the remembered approvals."`
	Withdraw grantsWithdrawCmd `cmd:"" help:"Forget one, so that its calls ask again."`
}

type grantsListCmd struct {
	User string `placeholder:"USER" help:"Only this user's grants."`
	personalFlags
}

func (c *grantsListCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	return table[api.Grant]{
		header: []string{"ID", "USER", "DEVICE", "TOOL", "COVERS", "COMMAND", "FOR", "CHAT", "FROM CALL", "CREATED"},
		row: func(g api.Grant) []string {
			covers := "any arguments"
			if g.ExactCommand {
				covers = "that command"
			}
			if g.Folder != "" {
				covers += " in " + g.Folder
			}
			return []string{g.ID, g.User, g.DeviceID, cmp.Or(g.Tool, "(sandbox)"), cmp.Or(g.Covers, covers), g.Command, strings.TrimSpace(string(g.Role) + " " + cmp.Or(g.AgentName, g.Agent)), cmp.Or(g.ChatID, "(every)"), g.Call, showTime(g.CreatedAt)}
		},
		empty: "No approval is remembered.",
	}.print(stdio, c.outputFlags, backend.Grants(ctx, c.User))
}

type grantsWithdrawCmd struct {
	ID string `arg:"" name:"id" help:"The grant's id."`
	personalFlags
}

func (c *grantsWithdrawCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	if err := backend.WithdrawGrant(ctx, c.ID); err != nil {
		return err
	}
	return c.print(stdio, removed{c.ID}, "Withdrew grant "+c.ID+".")
}
