package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mdp/qrterminal/v3"
)

type consoleCmd struct {
	User string `env:"-" placeholder:"USER" help:"Link to this user's own page. A paired computer always links to its user's."`
	QR   bool   `name:"qr" help:"Show a QR code even if there is no terminal."`
	personalFlags
}

func (c *consoleCmd) Run(ctx context.Context, stdio Stdio) error {
	backend, err := c.connect()
	if err != nil {
		return err
	}
	defer backend.Close()
	link, err := backend.CreateUserSignIn(ctx, c.User)
	if err != nil {
		return err
	}
	if !c.JSON {
		defer stdio.notef("It works once, until %s. Whoever opens it can approve calls, so do not pass it on.", showTime(link.ExpiresAt))
	}
	if c.QR || !c.JSON && isTerminal(stdio.Err) {
		showQR(stdio, link.URL)
	}
	return c.print(stdio, struct {
		URL       string    `json:"url"`
		ExpiresAt time.Time `json:"expiresAt"`
	}{link.URL, link.ExpiresAt}, link.URL)
}

// showQR sets its own colours, since many cameras cannot read the inverse that a light theme would give.
func showQR(stdio Stdio, text string) {
	var code strings.Builder
	qrterminal.GenerateHalfBlock(text, qrterminal.L, &code)
	for line := range strings.Lines(code.String()) {
		fmt.Fprintf(stdio.Err, "\x1b[97;40m%s\x1b[0m\n", strings.TrimSuffix(line, "\n"))
	}
}

// consoleLine is what `up` says of the console. The admin key may have been revoked, and then there is no link.
func consoleLine(ctx context.Context, node *listening) string {
	link, err := node.SignInLink(ctx, node.url)
	if err != nil {
		return fmt.Sprintf("%s (sign in with a key)", node.url)
	}
	return link + "\n           (it signs in once; the command `console` prints another)"
}
