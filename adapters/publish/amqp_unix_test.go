//go:build unix

package publish_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	amqp091 "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/need"
	"github.com/onceward/onceward/test/servertest"
)

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// startRabbit runs a throwaway RabbitMQ, and a port mapper of its own, on loopback until the test ends.
func startRabbit(t *testing.T, program, port string) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "plugins"), []byte("[]."), 0o600))
	env := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8", "ERL_EPMD_ADDRESS=127.0.0.1", "ERL_EPMD_PORT=" + freePort(t),
		"RABBITMQ_NODENAME=test@localhost", "RABBITMQ_NODE_IP_ADDRESS=127.0.0.1", "RABBITMQ_NODE_PORT=" + port, "RABBITMQ_DIST_PORT=" + freePort(t),
		"RABBITMQ_MNESIA_BASE=" + dir, "RABBITMQ_LOG_BASE=" + dir, "RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(dir, "plugins"),
		"RABBITMQ_CONFIG_FILE=" + filepath.Join(dir, "none"), "RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "none"),
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=+S 1 +sbwt none +sbwtdcpu none +sbwtdio none -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
	}
	for _, path := range []string{need.Program(t, "epmd"), program} {
		// The shell kills its own process group when its input ends, as it also does if the test crashes.
		cmd := exec.Command("sh", "-c", `"$0" </dev/null & read -r _; kill -KILL 0`, path)
		lifeline, err := cmd.StdinPipe()
		require.NoError(t, err)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, env, &syscall.SysProcAttr{Setpgid: true}
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.Output(), t.Output(), time.Second
		require.NoError(t, cmd.Start())
		t.Cleanup(func() {
			assert.NoError(t, lifeline.Close())
			_ = cmd.Wait() // it was killed
		})
	}
}

func TestRabbitMQGetsEverythingInOrderThoughItStartsLate(t *testing.T) {
	if testing.Short() {
		t.Skip("starts RabbitMQ")
	}
	t.Parallel()
	program, port := need.Program(t, "rabbitmq-server", "/usr/lib/rabbitmq/bin"), freePort(t)
	url := "amqp://guest:guest@127.0.0.1:" + port
	s := servertest.Start(t, func(config *server.Config) { config.Publish.AMQPURL, config.Publish.AMQPQueue = url, "all" })
	log := work(t, s, 0)
	await(t, s, func(p api.Publisher) bool { return p.Failure != "" })

	startRabbit(t, program, port)
	assert.Empty(t, await(t, s, func(p api.Publisher) bool { return p.Position == last(log) }).Poisoned)
	s.Stop()

	conn, err := amqp091.Dial(url)
	require.NoError(t, err)
	defer conn.Close()
	channel, err := conn.Channel()
	require.NoError(t, err)
	deliveries, err := channel.Consume("all", "", true, false, false, false, nil)
	require.NoError(t, err)
	for _, want := range log {
		var event api.LogEvent
		got := next(t, deliveries)
		require.NoError(t, api.Unmarshal(got.Body, &event))
		assert.Equal(t, want, event)
		assert.Equal(t, []any{want.ID, want.Type, amqp091.Persistent}, []any{got.MessageId, got.RoutingKey, got.DeliveryMode})
	}
}
