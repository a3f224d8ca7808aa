package policy

import (
	"fmt"
	"strings"

	"github.com/onceward/onceward/api"
)

// judgeInput rules on typing into a running command. What the keys mean is up to that command,
// so no allow rule can vouch for them: only tools.terminal = "allow" spares the question.
// The command may be a shell, and a line may be typed in parts, so any ask or deny rule brings the question back.
func (p Policy) judgeInput(r *Ruling, input api.TerminalInput) {
	const shownUnits = 200
	r.Scope, r.Covers = "input", "typing this text into this call"
	if len(p.Commands.Ask)+len(p.Commands.Deny) > 0 {
		r.apply(uncertain("Typed text may run a command that the policy restricts.").stricter(p.Commands.restrict(input.Text, p.language())))
	}
	if command, cut := api.CutUnits(r.Target.Command, shownUnits); r.Verdict == Ask && command != "" {
		if cut {
			command += "..."
		}
		r.Why = strings.TrimSpace(fmt.Sprintf("It types into the running command %q. %s", command, r.Why))
	}
}
