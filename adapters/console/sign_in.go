package console

import (
	"net/http"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
)

const signInPath = "/sign-in"

// Link returns the address that signs a browser in to the server at a URL, given a code from commands.Credentials.CreateSignIn.
func Link(server, code string) string {
	return strings.TrimRight(server, "/") + signInPath + "?code=" + code
}

type signInPage struct{ Next, Problem string }

func (c *Console) identify(r *http.Request) (access.Caller, error) {
	keyID := c.cookies.keyID(r, c.config.Clock.Now())
	if keyID == "" {
		return access.Caller{}, onceward.Refuse(onceward.CodeUnauthenticated, "sign in first")
	}
	return c.config.Auth.AsKey(r.Context(), keyID)
}

func (c *Console) signInByLink(w http.ResponseWriter, r *http.Request) {
	code := r.FormValue("code")
	if code == "" || r.Method == http.MethodHead { // a link checker must not use the code up
		c.draw(w, visit{Request: r}, http.StatusOK, signInForm("/", ""))
		return
	}
	who, err := c.config.Commands.Credentials.RedeemSignIn(r.Context(), code)
	if onceward.CodeOf(err) == onceward.CodeNotFound {
		if _, err = c.identify(r); err == nil { // the same link, opened a second time
			http.Redirect(w, r, "/", http.StatusSeeOther)
			return
		}
	}
	c.admit(w, r, who, err, "That link was used already, or has expired.")
}

func (c *Console) signInByKey(w http.ResponseWriter, r *http.Request) {
	who, err := c.config.Auth.Authenticate(r.Context(), strings.TrimSpace(r.PostFormValue("key")))
	if err == nil {
		who, err = c.config.Auth.AsKey(r.Context(), who.ID) // which refuses a desktop's session token
	}
	c.admit(w, r, who, err, "That is not a key of this server, or it was revoked.")
}

// admit ends an attempt to sign in.
func (c *Console) admit(w http.ResponseWriter, r *http.Request, who access.Caller, err error, problem string) {
	next := ownPage(r.PostFormValue("next"))
	switch {
	case err == nil:
		c.cookies.set(w, r, who.ID, c.config.Clock.Now())
		http.Redirect(w, r, next, http.StatusSeeOther)
	case onceward.CodeOf(err) == onceward.CodeUnauthenticated:
		c.draw(w, visit{Request: r}, http.StatusUnauthorized, signInForm(next, problem))
	default:
		c.refuse(w, visit{Request: r}, err)
	}
}

func (c *Console) signOut(w http.ResponseWriter, r *http.Request) {
	c.cookies.clear(w, r)
	http.Redirect(w, r, signInPath, http.StatusSeeOther)
}

// askForKey stands in for a page that needs a sign-in, and leads back to it.
func (c *Console) askForKey(w http.ResponseWriter, r *http.Request) {
	next := "/"
	if r.Method == http.MethodGet {
		next = r.URL.RequestURI()
	}
	c.draw(w, visit{Request: r}, http.StatusUnauthorized, signInForm(next, ""))
}

func signInForm(next, problem string) page {
	return page{template: "sign_in", Title: "Sign in", Body: signInPage{next, problem}, Still: true}
}

// ownPage returns address if it is a path on this server, and otherwise the
// first page. Browsers read a backslash as a slash, and drop tabs and newlines.
func ownPage(address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.ContainsAny(address, "\\\t\r\n") {
		return "/"
	}
	return address
}
