package e2e_test

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

func TestPairingWorksOnceAndLastsUntilRevoked(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		server := e2e.Serve(t, store...)
		code := strings.TrimSpace(server.Output("devices", "pair", "--user", "ada"))
		desktop := e2e.StartDesktop(t, "--server", server.URL, "--pair", code, "--allow", "terminal")
		assert.Equal(t, 1, server.Run("desktop", "--server", server.URL, "--pair", code).Code)

		id := desktop.ID
		desktop.Restart()
		assert.Equal(t, id, desktop.ID)
		assert.Equal(t, "paired\n", server.Output("call", "--user", "ada", "echo paired"))

		server.Output("devices", "revoke", id)
		assert.Equal(t, 3, server.Run("call", "true").Code)
		assert.Equal(t, 1, desktop.Wait().Code)
	})
}

func TestAnAgentKeyCallsButCannotApproveAndGrantsCanBeWithdrawn(t *testing.T) {
	t.Parallel()
	up := e2e.Up(t)
	key := decoded[api.Key](t, up.Output("keys", "create", "--role", "agent", "--user", "local", "--json"))
	call := up.Command("call", "--key", key.Secret, "echo hello").Start(t)
	id := call.Stderr.Await(approveHint)
	assert.Equal(t, 1, up.Run("approve", id, "--key", key.Secret).Code)
	up.Output("approve", id, "--decision", "always_allow")
	assert.Equal(t, "hello\n", call.Wait().Stdout)
	assert.Equal(t, "hello\n", up.Output("call", "--key", key.Secret, "echo hello"))

	assert.Contains(t, up.Output("grants"), "this command in "+up.Dir)
	up.Output("grants", "withdraw", decoded[api.Grant](t, up.Output("grants", "--json")).ID)
	call = up.Command("call", "--key", key.Secret, "echo hello").Start(t)
	up.Output("approve", call.Stderr.Await(approveHint), "--decision", "skip")
	assert.Equal(t, 3, call.Wait().Code)

	up.Output("keys", "revoke", key.ID)
	assert.NotContains(t, up.Output("keys"), key.ID)
	assert.Equal(t, 1, up.Run("devices", "--key", key.Secret).Code)
}

func TestTheLocalKeyGoesOnlyToTheLiveLocalServer(t *testing.T) {
	t.Parallel()
	stranger := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a stranger was sent %s", r.URL) })
	server, other := e2e.Serve(t), httptest.NewServer(stranger)
	defer other.Close()
	assert.Equal(t, 2, server.Run("keys", "--server", other.URL).Code)
	assert.Contains(t, server.Output("keys", "--server", server.URL+"/"), "admin")

	server.Kill()
	listener, err := net.Listen("tcp", strings.TrimPrefix(server.URL, "http://"))
	require.NoError(t, err)
	successor := &httptest.Server{Listener: listener, Config: &http.Server{Handler: stranger}}
	successor.Start()
	defer successor.Close()
	assert.Contains(t, server.Run("keys").Stderr, "is no longer running")
	assert.Equal(t, 2, server.Run("keys", "--server", server.URL).Code)
}

func TestServeSpeaksTLS(t *testing.T) {
	t.Parallel()
	donor := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	both := filepath.Join(t.TempDir(), "both.pem")
	require.NoError(t, os.WriteFile(both, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))

	server := e2e.Serve(t, "--tls-cert", both, "--tls-key", both)
	require.True(t, strings.HasPrefix(server.URL, "https://"))
	backend, err := client.NewBackend(server.URL, server.Key, client.WithHTTPClient(donor.Client()))
	require.NoError(t, err)
	assert.NoError(t, backend.Ready(t.Context()))
}

func TestLogsHoldNoArgumentsResultsOrCredentials(t *testing.T) {
	e2e.EachStore(t, func(t *testing.T, store []string) {
		server := e2e.Serve(t, append(store, "--log-level", "debug")...)
		session, err := server.Admin.OpenSession(t.Context(), api.OpenSession{User: "ada"})
		require.NoError(t, err)
		desktop := e2e.StartDesktop(t, "--server", server.URL, "--token", session.Token, "--log-level", "debug")
		call := server.Command("call", "echo private-argument | tr a-z A-Z; exit 1").Start(t)
		id := call.Stderr.Await(approveHint)
		server.Output("approve", id)
		require.Equal(t, "PRIVATE-ARGUMENT\n", call.Wait().Stdout)
		server.Run("call", "--tool", "read_local_file", "--args", `{"path":"/private-path"}`)
		server.Run("keys", "--key", "private-wrong-key")
		code := strings.TrimSpace(server.Output("devices", "pair", "--user", "ada"))

		logs := desktop.Stop().Stderr + server.Stop().Stderr
		require.Contains(t, logs, id)
		secrets := []string{"private-", "PRIVATE-", server.Key, session.Token, code}
		for i, flag := range store {
			if flag == "--seal-key" {
				secrets = append(secrets, store[i+1])
			}
		}
		for _, secret := range secrets {
			assert.NotContains(t, logs, secret)
		}
		for line := range strings.Lines(logs) {
			assert.NotEmpty(t, decoded[map[string]api.JSON](t, line)["level"])
		}
	})
}
