package bench_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
)

const roundTrip = 100 * time.Millisecond

// BenchmarkDistance counts the round trips of calls that need no person, to a real desktop that is 100 ms from the server.
func BenchmarkDistance(b *testing.B) {
	ctx, s := b.Context(), e2e.Serve(b)
	policy := filepath.Join(b.TempDir(), "policy.toml")
	check(os.WriteFile(policy, []byte("[commands]\nallow = ['echo *']\n"), 0o600))
	token := must(s.Admin.OpenSession(ctx, api.OpenSession{User: "user"})).Token
	d := e2e.StartDesktop(b, "--server", delayed(b, s.URL), "--token", token, "--policy", policy)
	check(os.WriteFile(filepath.Join(d.Root, "file"), []byte("text"), 0o600))

	count := func(name, turn string, submit api.Submit) {
		taken := sample(10, func(int) { succeed(b, s.Admin, turn, submit) })
		note(name, "%.2f round trips", float64(taken.quantile(0.5))/float64(roundTrip))
	}
	answered := func(submit api.Submit, decision onceward.Decision) (turn string) {
		turn = s.Turn("user", d.ID)
		call := must(s.Admin.Submit(ctx, turn, submit, 0))
		for ; call.Assessment == nil; time.Sleep(roundTrip) {
			call = must(s.Admin.Call(ctx, call.ID, 0))
		}
		must(s.Admin.Decide(ctx, call.ID, decision))
		must(s.Admin.Wait(ctx, call.ID))
		return turn
	}
	turn, allowed := s.Turn("user", d.ID), e2e.Shell("echo hello")
	count("A file read", turn, api.Submit{Tool: api.ReadFileTool, Args: api.JSON(`{"path":"file"}`)})
	count("A command that a rule allows", turn, allowed)
	count("The same, on a slot", turn, api.Submit{Tool: allowed.Tool, Args: allowed.Args, Slot: "slot"})
	count("The same, with a fallback", turn, api.Submit{Tool: allowed.Tool, Args: allowed.Args, Fallback: onceward.FallbackBackend})
	count("A command with a remembered answer", answered(e2e.Shell("true"), onceward.AllowChat), e2e.Shell("true"))
	turn = answered(e2e.Shell("ls"), onceward.AllowSandboxed)
	count("A command in a chat's sandbox", turn, e2e.Shell("ls -a"))
	count("A write in a chat's sandbox", turn, api.Submit{Tool: api.WriteFileTool, Args: api.JSON(`{"path":"file","content":"other"}`)})
}

// delayed returns the address of a proxy that holds all bytes for half of roundTrip, each way.
func delayed(b *testing.B, server string) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	b.Cleanup(func() { check(listener.Close()) })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far := must(net.Dial("tcp", strings.TrimPrefix(server, "http://")))
			go delay(far, near)
			go delay(near, far)
		}
	}()
	return "http://" + listener.Addr().String()
}

func delay(to, from net.Conn) {
	type packet struct {
		bytes []byte
		due   time.Time
	}
	onTheWay := make(chan packet, 1024)
	defer close(onTheWay)
	go func() {
		defer to.Close()
		for p := range onTheWay {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.bytes) // if it fails, so does the other way's read
		}
	}()
	for {
		buffer := make([]byte, 32<<10)
		n, err := from.Read(buffer)
		if onTheWay <- (packet{buffer[:n], time.Now().Add(roundTrip / 2)}); err != nil {
			return
		}
	}
}
