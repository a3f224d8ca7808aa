package console

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/content"
)

// signInLasts is how long a browser stays signed in.
const signInLasts = 12 * onceward.Hour

// cookies keeps a sign-in in the browser alone, as KEY-ID.EXPIRY.SIGNATURE, so
// that any node can check it. The key itself is not in it.
type cookies struct {
	name string
	key  [32]byte
}

// newCookies names the cookie after the deployment: a browser shares cookies
// among the ports of a host, and two servers there would sign each other out.
func newCookies(secret content.Secret) cookies {
	name := secret.Derive("console cookie name")
	return cookies{name: "onceward_" + hex.EncodeToString(name[:4]), key: secret.Derive("console cookie 1")}
}

func (c cookies) set(w http.ResponseWriter, r *http.Request, keyID string, now onceward.Instant) {
	value := c.signed(keyID, now.Add(signInLasts))
	http.SetCookie(w, c.cookie(r, value, int(signInLasts/onceward.Second)))
}

func (c cookies) clear(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, c.cookie(r, "", -1))
}

// keyID returns the key that the browser signed in with, or "".
func (c cookies) keyID(r *http.Request, now onceward.Instant) string {
	cookie, err := r.Cookie(c.name)
	if err != nil {
		return ""
	}
	keyID, rest, _ := strings.Cut(cookie.Value, ".")
	digits, _, _ := strings.Cut(rest, ".")
	number, _ := strconv.ParseInt(digits, 10, 64) // whatever it yields, the signature has to match
	if expiry := onceward.Instant(number); now >= expiry || !hmac.Equal([]byte(cookie.Value), []byte(c.signed(keyID, expiry))) {
		return ""
	}
	return keyID
}

func (c cookies) signed(keyID string, expiry onceward.Instant) string {
	claim := fmt.Sprintf("%s.%d", keyID, expiry)
	mac := hmac.New(sha256.New, c.key[:])
	mac.Write([]byte(claim))
	return claim + "." + hex.EncodeToString(mac.Sum(nil))
}

// cookie is Lax so that a link to a call works from a chat. No GET acts on the cookie's authority.
func (c cookies) cookie(r *http.Request, value string, seconds int) *http.Cookie {
	return &http.Cookie{
		Name: c.name, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: isHTTPS(r),
	}
}

// isHTTPS trusts a proxy's header, since whoever forges it only locks themselves out.
func isHTTPS(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}
