package notify

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/api"
)

func TestAListenerThatIsSlowToTakeIsToldOnce(t *testing.T) {
	told := 0
	listener := new(Doorbell).Listen("ada", "laptop", "session", func() { told++ })
	for i := range 2 * maxRingIDs {
		listener.ring(api.RingCall, strconv.Itoa(i))
	}
	listener.ring(api.RingCancel, "t.k")
	rings, _ := listener.Take()
	assert.Equal(t, []api.Ring{{Reason: api.RingCall}, {Reason: api.RingCancel, ToolCallIDs: []string{"t.k"}}}, rings)
	assert.Equal(t, 1, told)
	listener.ring(api.RingCall, "t.l")
	assert.Equal(t, 2, told)
}
