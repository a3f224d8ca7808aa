package live

import "github.com/onceward/onceward/events"

// revision must be raised when the view makes something else of the same events.
const revision = 3

// Version is that of the view's checkpoints. It rises by itself with each new
// event type, and each new version of one.
//
// A node starts only from a checkpoint of its own Version, and otherwise replays
// the whole log. So no checkpoint carries a binary past an event that it cannot
// read: the replay reaches that event, and the binary refuses to start.
var Version = versionFor(events.Catalogue())

func versionFor(catalogue []events.Definition) int {
	version := revision
	for _, definition := range catalogue {
		version += definition.Schema()
	}
	return version
}
