package publish_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/servertest"
)

func TestAWebhookNamesTheUserAndLinksToTheApproval(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	s := servertest.Start(t, r.option, func(config *server.Config) {
		config.PublicURL, config.Publish.Types = "https://broker.example", []string{"call.approval_requested"}
	})
	_, err := s.Admin.OpenTurn(t.Context(), "t", api.OpenTurn{User: "ada"})
	require.NoError(t, err)
	_, err = s.Admin.Submit(t.Context(), "t", api.Submit{Key: "k", Tool: "x", Approval: true}, 0)
	require.NoError(t, err)

	event := next(t, r.accepted)
	assert.Equal(t, "ada", event.User)
	assert.Equal(t, "https://broker.example/calls/t.k", event.ApprovalURL)
}
