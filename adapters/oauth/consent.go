package oauth

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

	oautherrors "github.com/go-oauth2/oauth2/v4/errors"
	"github.com/go-oauth2/oauth2/v4/server"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
)

// Consent is a client's request to act for a person, as it is put to them.
type Consent struct {
	// Name is the client's own word, and may be empty.
	Name string
	// Publisher is the host that serves the client's metadata document, if it has one.
	Publisher string
	// Destination is who gets the access: a host or, with Local, an app on the browser's own computer.
	Destination string
	Local       bool

	request *server.AuthorizeRequest
}

// keyName adds to the client's own word for itself what it cannot make up.
func (c Consent) keyName() string {
	return cmp.Or(c.Name, "Unnamed client") + " (" + c.Destination + ")"
}

// Check refuses a request to AuthorizePath that no sign-in could put right. It fetches nothing.
//
// A refusal is shown to the person, and not sent to the client's redirect URI:
// anyone can register any URI, and this server would then forward browsers there.
func (s *Server) Check(r *http.Request) error {
	_, err := s.consentOf(r)
	return refusal(err)
}

// Read returns what a request to AuthorizePath asks. It may fetch the client's metadata, so call it only for someone who is signed in.
func (s *Server) Read(r *http.Request) (Consent, error) {
	consent, err := s.consentOf(r)
	if err == nil && consent.Publisher != "" {
		var c client
		if c, err = s.fetchClient(r.Context(), consent.request.ClientID); err == nil {
			consent.Name, err = c.Name, c.checkRedirect(consent.request.RedirectURI)
		}
	}
	return consent, refusal(err)
}

func refusal(err error) error {
	if err == nil {
		return nil
	}
	return onceward.Refuse(onceward.CodeInvalid, "the app that sent you here cannot be connected: %s", cmp.Or(oautherrors.Descriptions[err], err.Error()))
}

func (s *Server) consentOf(r *http.Request) (Consent, error) {
	request, err := s.exchange(r).protocol().ValidationAuthorizeRequest(r)
	if err = cmp.Or(err, checkNoRepeats(r.Form)); err != nil {
		return Consent{}, err
	}
	if s.namesOtherResource(r) {
		return Consent{}, errors.New("it asks for another resource than " + s.resource(r))
	}
	to, err := parseRedirect(request.RedirectURI)
	if err != nil {
		return Consent{}, err
	}
	consent := Consent{Publisher: documentHost(request.ClientID), Destination: to.Hostname(), Local: to.Scheme != "https" || isLoopback(to), request: request}
	if to.Scheme != "https" && to.Scheme != "http" {
		consent.Destination = to.Scheme + ":"
	}
	if consent.Publisher != "" {
		return consent, nil
	}
	c, found := s.registeredClient(request.ClientID)
	if !found {
		return Consent{}, errors.New("it is not registered with this server; remove the connection there, and add it again")
	}
	consent.Name = c.Name
	return consent, c.checkRedirect(request.RedirectURI)
}

func (c client) checkRedirect(uri string) error {
	if !c.redirectsTo(uri) {
		return errors.New("its redirect_uri is not one of its own")
	}
	return nil
}

// checkNoRepeats keeps two readers of a request from seeing different ones.
func checkNoRepeats(form url.Values) error {
	for name, values := range form {
		if len(values) > 1 && name != "resource" {
			return oautherrors.ErrInvalidRequest
		}
	}
	return nil
}

// Allow returns where to send the browser of a person who consents. Nothing is recorded until the client uses its code.
func (s *Server) Allow(person access.Caller, consent Consent) (redirect string, err error) {
	if err := person.MayConnectAgents(); err != nil {
		return "", err
	}
	r := consent.request.Request
	x := s.exchange(r)
	x.consent = grant{SignIn: person.Credential, Name: consent.keyName()}
	issued, err := x.protocol().GetAuthorizeToken(r.Context(), consent.request)
	if err != nil {
		return "", err
	}
	return s.redirect(consent, "code", issued.GetCode())
}

// Deny returns where to send the browser of a person who refuses.
func (s *Server) Deny(consent Consent) (redirect string, err error) {
	return s.redirect(consent, "error", oautherrors.ErrAccessDenied.Error())
}

func (s *Server) redirect(consent Consent, name, value string) (string, error) {
	r := consent.request.Request
	return s.exchange(r).protocol().GetRedirectURI(consent.request, map[string]any{name: value, "iss": s.config.Site.URL(r)})
}
