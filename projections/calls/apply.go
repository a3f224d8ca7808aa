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
	// isNew is true if the batch holds the submit. If not, row has only the fields that the batch set.
	isNew bool
}

type callID struct {
	stream events.Stream
	key    string
}

// apply writes each call once, as the batch leaves it.
func apply(ctx context.Context, tx *projections.Tx, batch []events.Event) error {
	var (
		opened  []any
		changes []*change
		states  = statesByType{}
		byID    = make(map[callID]*change, len(batch)/4)
	)
	for i := range batch {
		switch e := &batch[i]; data := e.Data.(type) {
		case *events.TurnOpened:
			_, id := e.Stream.Split()
			opened = append(opened, id, data.User, data.Device, data.Owner, data.Chat)
		case events.CallData:
			id := callID{e.Stream, data.CallKey()}
			c := byID[id]
			if c == nil {
				_, turnID := e.Stream.Split()
				c = &change{row: row{id: onceward.CallID(turnID, id.key)}}
				byID[id], changes = c, append(changes, c)
			}
			c.evolve(e, states)
		}
	}
	if err := tx.Insert(ctx, turnsTable(), opened); err != nil || len(changes) == 0 {
		return err
	}
	index := edits{}
	if err := update(ctx, tx, changes, index); err != nil {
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

func (c *change) evolve(e *events.Event, states statesByType) {
	c.state = cmp.Or(string(states.after(e)), c.state)
	switch data := e.Data.(type) {
	case *events.CallSubmitted:
		c.isNew, c.state = true, string(turn.NewCall(nil, *e).State)
		c.tool, c.slot, c.submitted, c.first = data.Tool, data.Slot, int64(e.Time), e.Version
	case *events.CallSettled:
		c.outcome, c.reason, c.settled = string(data.Outcome), string(data.Reason), int64(e.Time)
	case *events.CallResolved:
		c.finding = string(data.Finding)
	}
}

// update writes the calls that earlier batches submitted.
func update(ctx context.Context, tx *projections.Tx, changes []*change, index edits) error {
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
		after, c := *before, older[before.id]
		after.state, after.finding = cmp.Or(c.state, after.state), cmp.Or(c.finding, after.finding)
		if c.outcome != "" {
			after.outcome, after.reason, after.settled = c.outcome, c.reason, c.settled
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
