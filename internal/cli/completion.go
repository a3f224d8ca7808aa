package cli

import "fmt"

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of bash, zsh and fish."`
}

// Run prints a script that asks this program for candidates, so it never goes out of date.
func (c *completionCmd) Run(stdio Stdio) error {
	const bash = "complete -o default -C onceward onceward"
	_, err := fmt.Fprintln(stdio.Out, map[string]string{
		"bash": bash,
		"zsh":  "autoload -U +X bashcompinit && bashcompinit\n" + bash,
		"fish": "complete -c onceward -a '(COMP_LINE=(commandline -cp) onceward)'",
	}[c.Shell])
	return err
}
