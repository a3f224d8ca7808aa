package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/onceward/onceward/adapters/eventstore"
)

// logSetting says where a store's log is. It never changes: with another log,
// the store's content, views and checkpoints would all refer to events that are not there.
const (
	logSetting      = "log"
	logInDatabase   = "database"
	logInEventStore = "eventstore"
)

// openLog puts the log in EventStoreDB if that is configured, and refuses a store that was made otherwise.
func (s *Storage) openLog(ctx context.Context) error {
	if s.config.LogURL == "" {
		return s.requireLog(ctx, logInDatabase)
	}
	log, err := eventstore.Connect(ctx, s.config.LogURL) // first, so that a mistyped URL decides nothing
	if err != nil {
		return err
	}
	s.opened = append(s.opened, log)
	if err := s.requireLog(ctx, logInEventStore); err != nil {
		return err
	}
	s.Store, err = log.Attach(ctx, s.Store)
	return err
}

func (s *Storage) requireLog(ctx context.Context, place string) error {
	made, err := s.Store.Settings.Establish(ctx, logSetting, []byte(place))
	if err != nil {
		return err
	}
	switch string(made) {
	case place:
		return nil
	case logInDatabase:
		return errors.New("this store keeps its own log, which cannot move to EventStoreDB: leave out --log, or use a new data folder or database")
	case logInEventStore:
		return errors.New("this store keeps its log in EventStoreDB: give --log with the URL of that server")
	default:
		return fmt.Errorf("this store keeps its log in %q, which this release does not know: upgrade Onceward", made)
	}
}
