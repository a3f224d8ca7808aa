package access

import "github.com/onceward/onceward"

// Action is a kind of thing that some roles may do.
type Action string

// The actions, worded to follow "may not".
const (
	Read          Action = "read"
	Audit         Action = "read across users"
	ReviewGrants  Action = "read remembered answers"
	ReviewSignIns Action = "list sign-ins"
	MakeKeys      Action = "make keys"
	FollowEvents  Action = "follow events"
	ManageKeys    Action = "list or revoke keys"
	Submit        Action = "open turns or submit calls"
	Stop          Action = "stop calls"
	Decide        Action = "decide approvals"
	Run           Action = "run calls or hold slots"
	SignUsersIn   Action = "sign users in"
	SignOut       Action = "end sessions or revoke devices"
	UseConsole    Action = "sign in to the console"
	ActAsDesktop  Action = "use the device protocol"
	Administer    Action = "administer the server"
)

// Roles returns the roles that may take the action. The routes, the OpenAPI
// document, the console and the use cases all go by this one table.
func (a Action) Roles() []onceward.Role {
	const admin, backend, agent, auditor, session = onceward.RoleAdmin, onceward.RoleBackend, onceward.RoleAgent, onceward.RoleAuditor, onceward.RoleSession
	switch a {
	case Read, UseConsole:
		return []onceward.Role{admin, backend, agent, auditor, session}
	case Audit:
		return []onceward.Role{admin, backend, auditor}
	case ReviewGrants, ReviewSignIns, FollowEvents: // an agent must not learn what would run unasked
		return []onceward.Role{admin, backend, auditor, session}
	case Submit:
		return []onceward.Role{admin, backend, agent}
	case Stop:
		return []onceward.Role{admin, backend, agent, session}
	case Decide, SignOut:
		return []onceward.Role{admin, backend, session}
	case Run, MakeKeys, SignUsersIn:
		return []onceward.Role{admin, backend}
	case ManageKeys: // see Key.IsManagedBy
		return []onceward.Role{admin, backend, session}
	case ActAsDesktop:
		return []onceward.Role{session}
	case Administer:
		return []onceward.Role{admin}
	default:
		return nil
	}
}
