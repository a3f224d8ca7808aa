package oauth

import (
	"testing"

	"code.dny.dev/ssrf"
	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/content"
)

// This calls the check alone. Nothing is dialled.
func TestOnlyPublicAddressesPassTheCheck(t *testing.T) {
	check := publicOnly().Control
	for _, address := range []string{"127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"} {
		assert.ErrorIs(t, check("tcp4", address+":443", nil), ssrf.ErrProhibitedIP, address)
	}
	for _, address := range []string{"::1", "::", "fd00::1", "fe80::1", "::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::1"} {
		assert.ErrorIs(t, check("tcp6", "["+address+"]:443", nil), ssrf.ErrProhibitedIP, address)
	}
	assert.NoError(t, check("tcp4", "93.184.216.34:443", nil))
	assert.NoError(t, check("tcp6", "[2606:2800:220:1::1]:8443", nil))
}

type fixedClock onceward.Instant

func (c *fixedClock) Now() onceward.Instant { return onceward.Instant(*c) }

func TestASignedGrantWorksOnlyAsAndWhereAndWhileItWasMeantTo(t *testing.T) {
	const audience = "https://broker.test/mcp"
	clock := fixedClock(1_800_000_000_000)
	own := signer{content.Secret{1}, &clock}
	token := own.signGrant(accessToken, grant{}, audience, accessLife)
	works := func(s signer, p purpose, audience string) bool {
		_, ok := s.readGrant(p, token, audience)
		return ok
	}
	clock += fixedClock(onceward.MillisOf(accessLife) - 1)
	assert.True(t, works(own, accessToken, audience))
	assert.False(t, works(own, refreshToken, audience))
	assert.False(t, works(own, accessToken, "https://other.test/mcp"))
	assert.False(t, works(signer{content.Secret{2}, &clock}, accessToken, audience))
	clock++
	assert.False(t, works(own, accessToken, audience))
}

func TestRedirectURIs(t *testing.T) {
	for uri, valid := range map[string]bool{
		"https://app.test/back?x=1": true, "http://127.0.0.1:9/": true, "http://[::1]/": true, "http://localhost/": true, "editor://auth/back": true, "com.example.app:/back": true,
		"": false, "/back": false, "http://app.test/": false, "http://localhost.test/": false, "https://app.test/#x": false, "https://app.test@other.test/": false,
		"JavaScript://%0aalert(1)": false, "data:text/html,x": false, "https:///x": false, "https://аpp.test/": false, "https://%D0%B0pp.test/": false, `https://app.test\.other.test/`: false,
	} {
		_, err := parseRedirect(uri)
		assert.Equal(t, valid, err == nil, uri)
	}
	c := client{RedirectURIs: []string{"https://app.test/back", "http://127.0.0.1/back"}}
	for uri, own := range map[string]bool{
		"https://app.test/back": true, "http://127.0.0.1:5000/back": true,
		"https://app.test/back/": false, "https://app.test:444/back": false, "https://app.test/back?x": false, "http://127.0.0.1:5000/other": false, "http://localhost/back": false,
	} {
		assert.Equal(t, own, c.redirectsTo(uri), uri)
	}
}
