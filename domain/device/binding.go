package device

import (
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

// The reasons for which a turn is unbound.
const (
	NoDeviceNamed = "no_device"
	UnknownDevice = "unknown_device" // or another user's
	Revoked       = "device_revoked"
	NotAnExecutor = "not_an_executor"
	NoTools       = "no_tools"
	OtherSession  = "other_session"
	SignedOut     = "signed_out"
	ExecutorOff   = "executor_off"
)

// WhyUnbound returns why a turn of user may not bind to the device, or "" if it
// may. session is the device's own; askedSession is the one that the turn names, if any.
func (d Device) WhyUnbound(user, askedSession string, session access.Session, now onceward.Instant) string {
	can := d.Capabilities
	switch {
	case d.User != user:
		return UnknownDevice
	case d.Revoked:
		return Revoked
	case can.Executor < 1:
		return NotAnExecutor
	case len(d.Tools) == 0 && !can.Browser && !can.Terminal && !can.LocalFiles:
		return NoTools
	case askedSession != "" && askedSession != d.Session:
		return OtherSession
	case !session.IsLive(now) || session.User != user:
		return SignedOut
	case !session.Executor:
		return ExecutorOff
	default:
		return ""
	}
}

// Supports reports whether the device may have the tool. Without a tool list,
// only a family that the device says it lacks is ruled out.
func (d Device) Supports(tool string) bool {
	switch {
	case d.Tools != nil:
		_, listed := d.tool(tool)
		return listed
	case strings.HasPrefix(tool, "browser_"):
		return d.Capabilities.Browser
	case tool == onceward.TerminalTool:
		return d.Capabilities.Terminal
	case tool == "read_local_file" || tool == "import_local_files":
		return d.Capabilities.LocalFiles
	default:
		return true
	}
}

// AsksPerCall reports whether the device can be offered a gated tool's calls
// directly, because it asks about those that need approval and runs the others.
func (d Device) AsksPerCall(tool string) bool {
	entry, _ := d.tool(tool)
	return entry.PerCall
}

// HasSandboxFor reports whether the answer allow_sandboxed can cover calls of the tool.
func (d Device) HasSandboxFor(tool string) bool {
	entry, _ := d.tool(tool)
	return entry.Sandbox
}

// OrderOf returns how a call of the tool stands to others of its chat.
func (d Device) OrderOf(tool string) events.Order {
	switch entry, _ := d.tool(tool); {
	case !d.Ordered:
		return ""
	case entry.ReadOnly:
		return events.OrderRead
	default:
		return events.OrderWrite
	}
}

// Gate returns the gate that the device puts on a call of tool. With no tool
// list nothing says what is harmless, so every call of an agent key is gated.
func (d Device) Gate(tool string, role onceward.Role) onceward.Gate {
	if d.Tools == nil && role == onceward.RoleAgent {
		return onceward.GatedBySubmit
	}
	if entry, _ := d.tool(tool); entry.Approval {
		return onceward.GatedByDevice
	}
	return ""
}
