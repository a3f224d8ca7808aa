package queries

import (
	"context"

	"github.com/onceward/onceward/api"
)

// Desktops returns the devices of a user that are signed in. It does not check who asks.
func (q *Devices) Desktops(ctx context.Context, user string) (desktops []api.Desktop, err error) {
	for _, d := range q.View.ListDevices(user) {
		if !q.isSignedIn(d.Value) {
			continue
		}
		shown, err := q.show(ctx, d.ID, d.Value)
		if err != nil {
			return nil, err
		}
		desktops = append(desktops, api.Desktop{ID: shown.ID, Name: shown.Name, Presence: shown.Presence})
	}
	return desktops, nil
}
