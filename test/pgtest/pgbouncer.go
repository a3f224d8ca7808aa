package pgtest

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/onceward/onceward/test/need"
)

// PgBouncer starts PgBouncer in transaction mode before a database, and returns
// the URL that leads through it. Successive transactions get different server
// connections, so that whatever relies on a session fails. Settings are lines
// of its configuration, such as "query_timeout = 1".
func PgBouncer(t testing.TB, database string, settings ...string) string {
	t.Helper()
	program := need.Program(t, "pgbouncer", "/usr/sbin")
	target, addr, home := parse(t, database), freeAddr(t), newHome(t)
	password, _ := target.User.Password()
	host, port, _ := net.SplitHostPort(addr)
	config := home.write(t, "pgbouncer.ini", fmt.Sprintf(`[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = md5
auth_file = %s
pool_mode = transaction
default_pool_size = 4
max_client_conn = 500
server_round_robin = 1
server_login_retry = 1
%s
`, target.Hostname(), target.Port(), host, port, home.write(t, "users", fmt.Sprintf("%q %q\n", superuser, password)), strings.Join(settings, "\n")))
	process := home.start(t, "process up", "KILL", program, config)
	t.Cleanup(func() {
		process.stop("KILL")
		_ = os.RemoveAll(home.dir) // It is in the temporary folder.
	})
	return Via(t, database, addr)
}
