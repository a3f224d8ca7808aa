package calls

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/projections"
)

// change is what a batch says of one call.
type change struct {
	row
	// isNew is true if the batch holds the submit. If not, row has only its id, and later has the batch's events.
	isNew bool
	later []*events.Event
}

type callID struct {
	stream events.Stream
	key    string
}

// apply writes each call once, as the batch leaves it.
func apply(ctx context.Context, tx *projections.Tx, batch []events.Event) error {
	var (
		opened  []any
		devices = map[string]string{}
		changes []*change
		states  = statesByType{}
		byID    = make(map[callID]*change, len(batch)/4)
	)
	for i := range batch {
		switch e := &batch[i]; data := e.Data.(type) {
		case *events.TurnOpened:
			_, id := e.Stream.Split()
			opened = append(opened, id, data.User, data.Device, data.Owner, data.Chat)
		case *events.DeviceRegistered:
			_, id := e.Stream.Split()
			devices[id] = data.User
		case events.CallData:
			id := callID{e.Stream, data.CallKey()}
			c := byID[id]
			if c == nil {
				_, turnID := e.Stream.Split()
				c = &change{row: row{id: onceward.CallID(turnID, id.key)}}
				byID[id], changes = c, append(changes, c)
			}
			if _, submits := data.(*events.CallSubmitted); submits || c.isNew {
				c.isNew = true
				c.evolve(e, states)
			} else {
				c.later = append(c.later, e)
			}
		}
	}
	var registered []any
	for id, user := range devices {
		registered = append(registered, id, user)
	}
	if err := tx.Put(ctx, devicesTable(), registered); err != nil {
		return err
	}
	if err := tx.Insert(ctx, turnsTable(), opened); err != nil || len(changes) == 0 {
		return err
	}
	index := edits{}
	if err := update(ctx, tx, changes, index, states); err != nil {
		return err
	}
	if err := insert(ctx, tx, changes, index); err != nil {
		return err
	}
	return index.save(ctx, tx)
}

// statesByType remembers the state in which each type of event leaves a call, or "" if that is the one it had.
type statesByType map[string]onceward.State

// after asks the domain, with an empty call: the answer never depends on the state before.
func (s statesByType) after(e *events.Event) onceward.State {
	state, known := s[e.Type]
	if !known {
		blank := turn.Call{CallSubmitted: &events.CallSubmitted{}}
		state = blank.Evolve(*e).State
		s[e.Type] = state
	}
	return state
}

func (r *row) evolve(e *events.Event, states statesByType) {
	r.state = cmp.Or(string(states.after(e)), r.state)
	switch data := e.Data.(type) {
	case *events.CallSubmitted:
		r.state, r.tool, r.slot, r.submitted, r.first = string(turn.NewCall(nil, *e).State), data.Tool, data.Slot, int64(e.Time), e.Version
	case *events.CallSettled:
		r.outcome, r.result, r.reason, r.settled = string(data.Outcome), string(data.Outcome), string(data.Reason), int64(e.Time)
		if data.Outcome == onceward.OutcomeUnknown && data.Report == nil {
			r.running |= unreported
		}
	case *events.CallResolved:
		r.finding, r.result, r.running = string(data.Finding), string(data.Finding.Outcome(data.Report.Status)), r.running&^unreported
	case *events.CallLeftRunning:
		r.running |= leftovers
	case *events.CallLeftoversEnded:
		r.running &^= leftovers
	}
}

// update writes the calls that earlier batches submitted.
func update(ctx context.Context, tx *projections.Tx, changes []*change, index edits, states statesByType) error {
	older := map[string]*change{}
	for _, c := range changes {
		if !c.isNew {
			older[c.id] = c
		}
	}
	var values []any
	err := tx.Get(ctx, callsTable(), "id", projections.Keys(older), func(rows *sql.Rows) error {
		before, err := scanRow(rows)
		if err != nil {
			return err
		}
		after := *before
		for _, e := range older[before.id].later {
			after.evolve(e, states)
		}
		index.move(before, &after)
		values = after.appendTo(values)
		return nil
	})
	if err != nil {
		return err
	}
	return tx.Put(ctx, callsTable(), values)
}

// insert numbers and writes the calls that this batch submitted.
func insert(ctx context.Context, tx *projections.Tx, changes []*change, index edits) error {
	changes = slices.DeleteFunc(changes, func(c *change) bool { return !c.isNew })
	parties := map[string]party{}
	for _, c := range changes {
		turnID, _ := onceward.SplitCallID(c.id)
		parties[turnID] = party{}
	}
	err := tx.Get(ctx, turnsTable(), "id", projections.Keys(parties), func(rows *sql.Rows) error {
		var (
			id string
			p  party
		)
		err := rows.Scan(&id, &p.user, &p.device, &p.owner, &p.chat)
		parties[id] = p
		return err
	})
	if err != nil {
		return err
	}
	number, latest, err := newest(ctx, tx)
	if err != nil {
		return err
	}
	values := make([]any, 0, len(changes)*len(callsTable().Columns))
	for _, c := range changes {
		turnID, _ := onceward.SplitCallID(c.id)
		number, latest = number+1, max(latest, c.submitted)
		c.number, c.latest, c.party = number, latest, parties[turnID]
		index.move(nil, &c.row)
		values = c.appendTo(values)
	}
	return tx.Insert(ctx, callsTable(), values)
}

// newest returns two columns of the last call, or zeros if there is none.
func newest(ctx context.Context, tx *projections.Tx) (number, latest int64, err error) {
	err = tx.QueryRowContext(ctx, `SELECT number, latest FROM `+tx.Table(callsTable())+` ORDER BY number DESC LIMIT 1`).Scan(&number, &latest)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return number, latest, err
}
