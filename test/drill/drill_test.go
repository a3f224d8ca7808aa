package drill

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/pgtest"
)

var (
	calls = flag.Int("calls", 300, "how many calls the drill makes on each store, at least")
	kills = flag.Int("kills", 6, "how many processes it kills meanwhile")
)

func TestDrill(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) { drill(t, "") })
	t.Run("postgres", func(t *testing.T) {
		database := pgtest.URL(t)
		drill(t, database, e2e.Postgres(database)...)
	})
}

// drill kills the server and a desktop by turns, evenly through the load.
func drill(t *testing.T, database string, store ...string) {
	server := e2e.Serve(t, Flags(store...)...)
	proxy := NewProxy(t, server)
	load := Start(t, proxy, server.Key, 4, math.MaxInt)
	proxy.Faulty.Store(true)
	for kill := range *kills {
		load.Await(max(load.Settled()+1, (kill+1)**calls/(*kills+1)))
		victim, restart := server.Process, func() { server.Restart() }
		if kill%2 == 1 {
			desktop := load.Desktops[rand.N(len(load.Desktops))]
			victim, restart = desktop.Process, desktop.Restart
		}
		if victim.Kill(); kill%5 == 3 {
			time.Sleep(lease) // Some stay dead until their calls have lapsed.
		}
		restart()
	}
	load.Await(*calls)
	load.Stop()
	proxy.Faulty.Store(false)
	t.Logf("%d kills, %d connections cut", *kills, proxy.Cuts.Load())
	load.Check(Log(t, server.Data, database))
}
