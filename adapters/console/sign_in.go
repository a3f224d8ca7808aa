package console

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/auth"
)

const signInPath = "/sign-in"

// tokenHeader carries the token of a browser's sign-in. The page's script keeps
// it in localStorage, which belongs to one scheme, host and port.
//
// A cookie would not do, because it belongs to every port of a host. Say that the
// console is on 127.0.0.1:7420, and an agent starts a dev server on 127.0.0.1:3000:
// when the user opens that, the browser hands it the cookie, and the agent can approve its own calls.
//
// So a request that the browser makes by itself, such as a navigation, proves
// nobody. It gets the sign-in form, and the script then asks again with the token.
const tokenHeader = "Onceward-Sign-In"

type signInPage struct{ Next, Problem string }

// linkPage is a form that the script posts at once. Fetching a link, as a chat app does for its preview, must not use it up.
type linkPage struct{ Code, Next string }

// admittedPage hands the script its token.
type admittedPage struct{ Token, Next string }

func (c *Console) identify(r *http.Request) (access.Caller, error) {
	token := r.Header.Get(tokenHeader)
	if token == "" {
		return access.Caller{}, auth.ErrNoCredential
	}
	return c.config.Auth.AuthenticateSignIn(r.Context(), token)
}

func (c *Console) signInByLink(w http.ResponseWriter, r *http.Request) {
	if _, err := c.identify(r); err == nil { // as when a link is opened a second time
		http.Redirect(w, r, localPath(r.FormValue("next")), http.StatusSeeOther)
		return
	}
	v, code, next := visit{Request: r}, r.FormValue("code"), localPath(r.FormValue("next"))
	if code == "" {
		c.draw(w, v, http.StatusOK, signInForm(next, ""))
		return
	}
	switch _, err := c.config.Auth.AuthenticateLink(r.Context(), code); {
	case err == nil:
		c.draw(w, v, http.StatusOK, page{template: "link", Title: "Signing in", Body: linkPage{code, next}, Still: true})
	case onceward.CodeOf(err) == onceward.CodeUnauthenticated:
		c.draw(w, v, http.StatusUnauthorized, signInForm(next, "That link was used already, or has expired."))
	default:
		c.refuse(w, v, err)
	}
}

// signInByKey also takes a link, or its code.
func (c *Console) signInByKey(w http.ResponseWriter, r *http.Request) {
	pasted := strings.TrimSpace(r.PostFormValue("key"))
	if link, err := url.Parse(pasted); err == nil && link.Query().Has("code") {
		pasted = link.Query().Get("code")
	}
	who, err := c.config.Auth.Authenticate(r.Context(), pasted)
	if errors.Is(err, auth.ErrNoCredential) {
		who, err = c.config.Auth.AuthenticateLink(r.Context(), pasted)
	}
	c.admit(w, r, who, err)
}

// admit ends an attempt to sign in, whose credential proved who or failed with err.
func (c *Console) admit(w http.ResponseWriter, r *http.Request, who access.Caller, err error) {
	v, next := visit{Request: r}, localPath(r.FormValue("next"))
	var ticket *admission.Ticket
	if err == nil {
		ticket, err = c.config.Admission.Admit(r.Context(), who.Principal, admission.Ordinary, 0)
	}
	defer ticket.Close()
	var token string
	if err == nil {
		token, err = c.config.Commands.Credentials.SignIn(r.Context(), who)
	}
	switch code := onceward.CodeOf(err); {
	case err == nil:
		c.draw(w, v, http.StatusOK, page{template: "admitted", Title: "Signing in", Body: admittedPage{token, next}, Still: true})
	case code == onceward.CodeUnauthenticated:
		c.draw(w, v, http.StatusUnauthorized, signInForm(next, "That is no link or key of this server, or it no longer works."))
	default:
		c.refuse(w, v, err)
	}
}

func (c *Console) signOut(v visit) (string, error) {
	return "Signed out.", c.config.Commands.Credentials.SignOut(v.Context(), v.who)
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

// localPath returns address if it is a path on this server, and otherwise the
// first page. Browsers read a backslash as a slash, and drop tabs and newlines.
func localPath(address string) string {
	if !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") || strings.ContainsAny(address, "\\\t\r\n") {
		return "/"
	}
	return address
}
