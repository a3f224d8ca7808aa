package live

import (
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward/events"
)

// Replay is Apply for a view that nobody observes.
func (v *View) Replay(batch []events.Event) { v.Apply(batch, func(Change) {}) }

// Adopt takes over the contents of fresh, which must be at the same position, and must not be used again.
func (v *View) Adopt(fresh *View) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.tables, v.indexes = fresh.tables, fresh.indexes
}

// Rows returns all that the view holds at one position, by a name for each thing:
// its tables, inboxes and agenda. Equal views give equal rows.
func (v *View) Rows() (events.Position, map[string]string, error) {
	rows := map[string]string{}
	v.mu.RLock()
	position, copied := v.position, v.clone()
	for task := range v.agenda.Scan {
		rows[fmt.Sprintf("deadlines: %s %s", task.Kind, task.ID)] = fmt.Sprint(task.At)
	}
	for device, box := range v.inboxes {
		rows["inbox: "+device] = fmt.Sprint(box.offers.Keys(), box.approvals.Keys(), box.cancels.Keys())
	}
	rows["inbox: undecided"] = fmt.Sprint(v.undecided.of("").Keys())
	v.mu.RUnlock()

	for _, err := range []error{
		describe(rows, "keys", copied.Keys), describe(rows, "sessions", copied.Sessions), describe(rows, "pairings", copied.Pairings),
		describe(rows, "devices", copied.Devices), describe(rows, "grants", copied.Grants),
		describe(rows, "turns", copied.Turns), describe(rows, "calls", copied.Calls), describe(rows, "slots", copied.Slots),
		describe(rows, "erasures", copied.Erasures), describe(rows, "sign-ins", copied.SignIns),
		describe(rows, "former devices", copied.FormerDevices), describe(rows, "revoked sessions", copied.RevokedSessions),
		describe(rows, "erased devices", copied.ErasedDevices), describe(rows, "revoked keys", copied.RevokedKeys),
	} {
		if err != nil {
			return 0, nil, err
		}
	}
	return position, rows, nil
}

func describe[V any](rows map[string]string, name string, table map[string]V) error {
	for id, value := range table {
		encoded, err := json.Marshal(value, json.Deterministic(true))
		if err != nil {
			return err
		}
		rows[name+": "+id] = string(encoded)
	}
	return nil
}

func (t tables) clone() tables {
	return tables{
		Keys: maps.Clone(t.Keys), Sessions: maps.Clone(t.Sessions), Pairings: maps.Clone(t.Pairings),
		Devices: maps.Clone(t.Devices), Grants: maps.Clone(t.Grants),
		Turns: maps.Clone(t.Turns), Calls: maps.Clone(t.Calls), Slots: maps.Clone(t.Slots), Erasures: maps.Clone(t.Erasures),
		SignIns: maps.Clone(t.SignIns), FormerDevices: maps.Clone(t.FormerDevices), RevokedSessions: maps.Clone(t.RevokedSessions),
		IdleAt: maps.Clone(t.IdleAt), ErasedDevices: maps.Clone(t.ErasedDevices), RevokedKeys: maps.Clone(t.RevokedKeys),
	}
}
