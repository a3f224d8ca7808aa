package httpapi

import "time"

// doorbell streams a device's rings until its session ends, it leaves, or the node drains.
func (a *API) doorbell(r *request) error {
	if err := r.asDevice(r.query.Get("deviceId")); err != nil {
		return err
	}
	if a.draining.Err() != nil {
		return errShuttingDown // a greeting and a rotate would bring the desktop straight back
	}
	listener, err := a.queries.Inboxes.Listen(r.caller)
	if err != nil {
		return err
	}
	defer listener.Close()
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()

	out := r.startStream(eventStreamType)
	err = out.comment("connected")
	for err == nil {
		select {
		case <-listener.Rung():
			for _, ring := range listener.Take() {
				if err == nil {
					err = out.event("", "inbox_changed", ring)
				}
			}
		case <-heartbeat.C:
			err = out.comment("heartbeat")
		case <-a.draining.Done():
			return out.event("", "rotate", none{})
		case <-listener.Closed():
			return nil
		case <-r.ctx.Done():
			return nil
		}
	}
	return err
}
