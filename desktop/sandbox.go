package desktop

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/internal/sandbox"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

// sandboxFolder, in the state folder, holds each root's cache and what the desktop remembers of chats.
const sandboxFolder = "sandbox"

// sandboxing is an executor's sandbox, and its own record of who works in it.
type sandboxing struct {
	// box is nil if there is no sandbox. unavailable then says why.
	box         *sandbox.Sandbox
	unavailable string
	// chats have worked in the sandbox. What they wrote outlasts their grant, so they are never forgotten.
	chats marks
	// agents have done so in some chat. An agent key names its own chats, so it could leave the sandbox by starting another.
	agents marks
	// allowedHere are the chats and folders for which allow_sandboxed was given on this computer since the desktop started.
	allowedHere marks
	// epoch is part of each offer's scope if approvals are local. It ends the server's grants when allowedHere is emptied.
	epoch string
	// running maps the id of each confined command to its chat.
	running sync.Map
}

// startSandboxing tests the sandbox of the desktop that uses stateDir.
func (s setup) startSandboxing(ctx context.Context, env []string, stateDir string) *sandboxing {
	dir := filepath.Join(stateDir, sandboxFolder)
	x := &sandboxing{chats: marks{filepath.Join(dir, "chats")}, agents: marks{filepath.Join(dir, "agents")}, allowedHere: allowedHereIn(stateDir)}
	if s.policy.Approvals == onceward.ApprovalsLocal {
		x.epoch = rand.Text()
	}
	err := os.RemoveAll(x.allowedHere.path)
	if err == nil {
		x.box, err = sandbox.New(ctx, sandbox.Config{Policy: s.policy, Protected: s.protected, Dir: dir, Env: env})
	}
	if err != nil {
		why := strings.ToValidUTF8(err.Error(), "\uFFFD")
		x.unavailable = strings.ToUpper(why[:1]) + why[1:] + "."
	}
	return x
}

// trySandbox says why a desktop could not confine commands to a root, or returns "". It leaves the state folder alone.
func (s setup) trySandbox(root string) string {
	dir, err := os.MkdirTemp("", "onceward-")
	if err != nil {
		return "The sandbox could not be tested: " + err.Error() + "."
	}
	defer os.RemoveAll(dir)
	x := s.startSandboxing(context.Background(), process.Environment(), dir)
	defer x.close()
	return x.unavailableIn(root)
}

func (x *sandboxing) isAvailable() bool { return x.box != nil }

func (x *sandboxing) unavailableIn(root string) string {
	if x.box == nil {
		return x.unavailable
	}
	return x.box.Unfit(root)
}

func (x *sandboxing) close() {
	if x.box != nil {
		x.box.Close()
	}
}

// toolFor returns the tool of an admitted call, so wrapped that a confined command runs in the sandbox.
func (x *sandboxing) toolFor(j judged) tool.Tool {
	t := j.tool
	if j.confined && j.Root != "" { // input is confined by the command that takes it
		t.Run = func(ctx context.Context, call tool.Call) tool.Result {
			x.running.Store(call.ID, call.ChatID)
			defer x.running.Delete(call.ID)
			return x.box.Run(ctx, j.Root, call, j.tool.Run)
		}
	}
	return t
}

// typesIntoConfined reports whether a call is input for a confined command of its own chat.
func (x *sandboxing) typesIntoConfined(name string, args api.JSON, chat string) bool {
	if name != onceward.TerminalTool {
		return false
	}
	input, isInput := api.TerminalInputOf(args)
	ofChat, isConfined := x.running.Load(input.Call)
	return isInput && isConfined && ofChat == chat
}

// wasAllowedHere reports whether a claimed call's approval is an allow_sandboxed that was given on this computer.
func (x *sandboxing) wasAllowedHere(call api.Claimed, j judged) bool {
	found, _ := x.allowedHere.has(chatInFolder(call.ChatID, j.Sandbox))
	return found && call.Consent != nil && call.Consent.Sandbox
}

func allowedHereIn(stateDir string) marks {
	return marks{filepath.Join(stateDir, sandboxFolder, "allowed")}
}

func chatInFolder(chat string, offer api.SandboxOffer) string { return chat + "\x00" + offer.Folder }

// recordSandbox notes that the person gave allow_sandboxed on this computer. Do so before the
// server is told, since its grant may bring the chat's other calls before the one that was answered.
func (f *AnswerFolder) recordSandbox(chat string, offer api.SandboxOffer) error {
	if f == nil {
		return nil
	}
	return allowedHereIn(filepath.Dir(f.path)).add(chatInFolder(chat, offer))
}

// chatTerms are what the server says of a call's chat and its submit.
type chatTerms struct {
	chat string
	// agent is empty unless an agent key named the chat.
	agent string
	// hasGrant is set if the chat has a grant of allow_sandboxed now.
	hasGrant bool
	// needsOwnAnswer is as in policy.Circumstances.
	needsOwnAnswer bool
}

// remember records for good that a chat has worked in the sandbox.
func (x *sandboxing) remember(terms chatTerms) error {
	if err := x.chats.add(terms.chat); err != nil || terms.agent == "" {
		return err
	}
	return x.agents.add(terms.agent)
}

// remembers reports whether a chat, or the agent that named it, has worked in the sandbox. In doubt it has.
func (x *sandboxing) remembers(terms chatTerms) bool {
	if found, unsure := x.chats.has(terms.chat); found || unsure != nil {
		return true
	}
	found, unsure := x.agents.has(terms.agent)
	return found || unsure != nil
}

// judgeInChat is judge, amended by what the sandbox permits and requires in the call's chat.
func (e *Executor) judgeInChat(name string, args api.JSON, terms chatTerms) (judged, error) {
	j, err := e.judge(name, args)
	if err != nil || !j.tool.Sandbox && name != onceward.TerminalTool {
		return j, err
	}
	x, rules := e.config.sandboxing, e.config.Policy
	j.Ruling = rules.WithSandbox(j.Ruling, j.tool, args, policy.Circumstances{
		SandboxedChat: terms.hasGrant || x.remembers(terms), NeedsOwnAnswer: terms.needsOwnAnswer, Unavailable: x.unavailableIn,
		TypesIntoConfined: (terms.hasGrant || rules.Sandbox.Standing) && x.typesIntoConfined(name, args, terms.chat),
	})
	if j.Sandbox.Offered() {
		j.Sandbox.Scope += x.epoch
	}
	return j, nil
}

func (e *Executor) judgeUndecided(call api.UndecidedCall) (judged, error) {
	return e.judgeInChat(call.ToolName, call.Args, chatTerms{
		chat: call.ChatID, agent: call.Agent, hasGrant: call.SandboxedChat,
		needsOwnAnswer: call.GatedBy == onceward.GatedBySubmit || call.Fallback != nil,
	})
}

// judgeClaimed judges a claimed call, and settles whether it is confined if it runs.
func (e *Executor) judgeClaimed(call api.Claimed, local journal.Approval) (judged, error) {
	x, bySandbox := e.config.sandboxing, local.Sandboxed || call.Consent != nil && call.Consent.Sandbox
	terms := chatTerms{
		chat: call.ChatID, agent: call.Agent, hasGrant: call.SandboxedChat,
		needsOwnAnswer: call.GatedBy == onceward.GatedBySubmit || call.Fallback != "",
	}
	if bySandbox || call.SandboxedChat {
		if err := x.remember(terms); err != nil {
			return judged{}, fmt.Errorf("this computer cannot record that the chat works in a sandbox (%w)", err)
		}
	}
	j, err := e.judgeInChat(call.ToolName, call.Args, terms)
	remembered := call.ApprovedBy != nil && *call.ApprovedBy == onceward.ApprovedByGrant
	j.confined = j.Root != "" && (bySandbox || j.Confinement == policy.Confined || j.Confinement == policy.ConfinedIfRemembered && remembered) ||
		x.typesIntoConfined(call.ToolName, call.Args, call.ChatID)
	return j, err
}
