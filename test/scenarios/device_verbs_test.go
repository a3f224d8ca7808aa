package scenarios_test

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/notify"
)

// device signs in and registers NAME. same=OTHER reuses that one's device id;
// tools=a,b? gives a tool list in which b needs approval.
func (w *world) device(a words) (string, error) {
	d := &desktop{id: uuid.NewString(), user: cmp.Or(a.options["user"], "u")}
	if other := w.desktop[a.options["same"]]; other != nil {
		d.id = other.id
	}
	session, err := w.broker.Commands.Credentials.OpenSession(w.ctx, access.Server(), api.OpenSession{User: d.user, TTL: a.millis("ttl"), Executor: new(!a.has("off"))})
	if err != nil {
		return "", err
	}
	d.token, w.desktop[a.plain[0]] = session.Token, d
	request := api.Register{
		DeviceID: d.id, Name: a.plain[0], AppVersion: "1", Platform: "linux",
		Capabilities: onceward.Capabilities{Executor: 1, Terminal: true}, Approvals: onceward.Approvals(a.options["approvals"]), Ordered: a.has("ordered"),
	}
	for _, tool := range strings.FieldsFunc(a.options["tools"], func(c rune) bool { return c == ',' }) {
		name, gated := strings.CutSuffix(tool, "?")
		request.Tools = append(request.Tools, api.Tool{Name: name, Approval: gated, ReadOnly: name == "read"})
	}
	who, _ := w.broker.Auth.Authenticate(w.ctx, d.token)
	registered, err := w.broker.Commands.Devices.Register(w.ctx, who, request)
	if !registered.Enabled {
		return "not enabled", err
	}
	return "", err
}

// as returns the caller of that name: a device, "agent", "auditor", or else the backend.
func (w *world) as(name string) (access.Caller, error) {
	d := w.desktop[name]
	switch {
	case name == "agent":
		return w.broker.Auth.Authenticate(w.ctx, w.agent().Secret)
	case name == "auditor":
		return w.broker.Auth.Authenticate(w.ctx, w.auditor.Secret)
	case d == nil:
		return w.broker.Auth.Authenticate(w.ctx, w.backend.Secret)
	}
	who, err := w.broker.Auth.Authenticate(w.ctx, d.token)
	if err != nil {
		return who, err
	}
	return w.broker.Auth.AsDevice(who, d.id)
}

func acting[T any](w *world, name string, do func(access.Caller) (T, error)) (T, error) {
	who, err := w.as(name)
	if err != nil {
		return *new(T), err
	}
	return do(who)
}

func (w *world) signOut(a words) (string, error) {
	return acting(w, a.plain[0], func(who access.Caller) (string, error) {
		return "", w.broker.Commands.Credentials.EndSession(w.ctx, who, who.ID)
	})
}

func (w *world) revoke(a words) (string, error) {
	return "", w.broker.Commands.Devices.Revoke(w.ctx, access.Server(), w.desktop[a.plain[0]].id)
}

func (w *world) inbox(a words) (string, error) {
	inbox, err := acting(w, a.plain[0], func(who access.Caller) (api.Inbox, error) {
		inbox, err := w.broker.Queries.Inboxes.Inbox(w.ctx, who)
		w.broker.Commands.Calls.NoteCancelsDelivered(w.ctx, who, inbox)
		return inbox, err
	})
	var lines []string
	for _, item := range inbox.Items {
		line := string(item.Kind) + " " + item.ToolCallID
		if item.Summary != nil {
			line += fmt.Sprintf(" %q", *item.Summary)
		}
		lines = append(lines, line)
	}
	if a.has("count") {
		return fmt.Sprint(len(lines), " items, from ", lines[0], " to ", lines[len(lines)-1]), err
	}
	return cmp.Or(strings.Join(lines, "\n"), "empty"), err
}

// activity lists the state of each chat that a device's user has going.
func (w *world) activity(a words) (string, error) {
	activity, err := acting(w, a.plain[0], func(who access.Caller) (api.Activity, error) {
		return w.broker.Queries.Devices.Activity(w.ctx, who, "")
	})
	var lines []string
	for _, chat := range activity.Chats {
		lines = append(lines, chat.StreamID+" "+string(chat.State))
	}
	return cmp.Or(strings.Join(lines, "\n"), "none"), err
}

func (w *world) listen(a words) (_ string, err error) {
	w.desktop[a.plain[0]].bell, err = acting(w, a.plain[0], func(who access.Caller) (*notify.Listener, error) {
		return w.broker.Queries.Inboxes.Listen(who, func() {})
	})
	return "", err
}

func (w *world) rings(a words) (string, error) {
	rings, closed := w.desktop[a.plain[0]].bell.Take()
	var lines []string
	for _, ring := range rings {
		lines = append(lines, string(ring.Reason)+" "+cmp.Or(strings.Join(ring.ToolCallIDs, " "), "(too many to name)"))
	}
	if closed {
		lines = append(lines, "closed")
	}
	return cmp.Or(strings.Join(lines, "\n"), "none"), nil
}

func (a words) token() string { return "a-token-that-is-long-enough-" + a.options["token"] }

func (w *world) claim(a words) (string, error) {
	claimed, err := acting(w, a.plain[0], func(who access.Caller) (api.Claimed, error) {
		return w.broker.Commands.Calls.Claim(w.ctx, who, a.plain[1], api.Claim{ExecutionToken: a.token(), SelfFencing: a.has("fencing")})
	})
	printed := fmt.Sprintf("claimed: lease %s, time %s", claimed.LeaseLeft.Duration(), claimed.TimeLeft.Duration())
	if claimed.ApprovedBy != nil {
		printed += ", approved by " + string(*claimed.ApprovedBy)
	}
	if a.has("args") {
		printed += " " + string(claimed.Args)
	}
	return printed, err
}

func (w *world) renew(a words) (string, error) {
	renewed, err := acting(w, a.plain[0], func(who access.Caller) (api.Renewed, error) {
		return w.broker.Commands.Calls.Renew(w.ctx, who, a.plain[1], api.Renew{ExecutionToken: a.token()})
	})
	return fmt.Sprintf("renewed: lease %s, time %s", renewed.LeaseLeft.Duration(), renewed.TimeLeft.Duration()), err
}

func (w *world) report(a words) (string, error) {
	report := api.Report{ExecutionToken: a.token(), Status: onceward.Status(a.plain[2])}
	if data := a.options["data"]; data != "" {
		report.Data = api.JSON(data)
	}
	if execution := a.options["detached"]; execution != "" {
		report.Detached = &api.Detached{ExecutionID: execution}
	}
	reported, err := acting(w, a.plain[0], func(who access.Caller) (api.Reported, error) {
		return w.broker.Commands.Calls.Complete(w.ctx, who, a.plain[1], report)
	})
	return string(reported.Outcome) + " " + string(reported.Status), err
}
