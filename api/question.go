package api

import (
	"cmp"
	"time"

	"github.com/onceward/onceward"
)

// Question is what a person should know of a call, besides its arguments and its Assessment, before they answer it.
type Question struct {
	AskedBy   Asker  `json:"askedBy"`
	ChatID    string `json:"chatId"`
	ChatTitle string `json:"chatTitle,omitzero"`
	// DeviceName and DevicePresence are empty if the backend would run the call.
	DeviceName     string   `json:"deviceName,omitzero"`
	DevicePresence Presence `json:"devicePresence,omitzero"`
	// Identical is an earlier call that this one would repeat, if there is one.
	Identical *IdenticalCall `json:"identical,omitzero"`
	ExpiresAt time.Time      `json:"expiresAt"`
}

// Asker is who submitted a call.
type Asker struct {
	Role onceward.Role `json:"role"`
	// Agent is the id of the key, if that is an agent's.
	Agent string `json:"agent,omitzero"`
	// Name is that key's name, if it has one.
	Name string `json:"name,omitzero"`
}

// String names the asker for a person.
func (a Asker) String() string {
	switch a.Role {
	case onceward.RoleAgent:
		return "Agent " + cmp.Or(a.Name, a.Agent)
	case onceward.RoleAdmin:
		return "An admin key"
	default:
		return "The backend"
	}
}

// IdenticalCall is a call of the same user, device, tool and arguments that is
// running, has just run, or has an unknown outcome.
type IdenticalCall struct {
	ID string `json:"id"`
	// Outcome is empty while it runs.
	Outcome onceward.Outcome `json:"outcome,omitzero"`
	// At is when it was settled or, while it runs, submitted.
	At time.Time `json:"at"`
	// Warning says so in a sentence.
	Warning string `json:"warning"`
}
