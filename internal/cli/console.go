package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/onceward/onceward/adapters/console"
)

type consoleCmd struct{ clientFlags }

func (c *consoleCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	signIn, err := backend.CreateSignIn(ctx)
	if err != nil {
		return err
	}
	url, _, err := c.locate()
	if err != nil {
		return err
	}
	link := console.Link(url, signIn.Code)
	if !c.JSON {
		defer stdio.notef("It works once, until %s.", showTime(signIn.ExpiresAt))
	}
	return c.print(stdio, struct {
		URL       string    `json:"url"`
		ExpiresAt time.Time `json:"expiresAt"`
	}{link, signIn.ExpiresAt}, link)
}

// consoleLine is what `up` says of the console. The admin key may have been revoked, and then there is no link.
func consoleLine(ctx context.Context, node *listening) string {
	link, err := node.SignInLink(ctx, node.url)
	if err != nil {
		return fmt.Sprintf("%s (sign in with a key)", node.url)
	}
	return link + "\n           (it signs in once; the command `console` prints another)"
}
