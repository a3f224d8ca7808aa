package console

import (
	"net/http"

	"github.com/onceward/onceward/adapters/oauth"
)

// consentPage asks a person whether an MCP client may act for them.
type consentPage struct {
	oauth.Consent
	// Address is the page's own, which holds the client's request.
	Address string
	// Leave is where the browser goes, once the person has answered.
	Leave string
}

func (c *Console) consentRoutes() {
	c.page("GET "+oauth.AuthorizePath, c.askConsent)
	c.page("POST "+oauth.AuthorizePath, c.answerConsent)
}

// refusesConsentRequest answers a client's request that is wrong, so that nobody signs in only to be told so.
func (c *Console) refusesConsentRequest(w http.ResponseWriter, r *http.Request) bool {
	if r.URL.Path != oauth.AuthorizePath {
		return false
	}
	// A client that opens this page in a window of its own must not lose sight of that window.
	w.Header().Set("Cross-Origin-Opener-Policy", "unsafe-none")
	err := c.config.OAuth.Check(r)
	if err != nil {
		c.refuse(w, visit{Request: r}, err)
	}
	return err != nil
}

func (c *Console) askConsent(v visit) (p page, err error) {
	body := consentPage{Address: v.URL.RequestURI()}
	if v.who.InBrowser {
		body.Consent, err = c.config.OAuth.Read(v.Request)
	}
	return page{template: "consent", Title: "Connect an agent", Body: body, Still: true}, err
}

func (c *Console) answerConsent(v visit) (page, error) {
	if err := v.who.MayConnectAgents(); err != nil {
		return page{}, err
	}
	consent, err := c.config.OAuth.Read(v.Request)
	body := consentPage{Consent: consent}
	if err == nil && v.PostFormValue("answer") == "allow" {
		body.Leave, err = c.config.OAuth.Allow(v.who, consent)
	} else if err == nil {
		body.Leave, err = c.config.OAuth.Deny(consent)
	}
	return page{template: "consent", Title: "Connect an agent", Body: body, Still: true}, err
}
