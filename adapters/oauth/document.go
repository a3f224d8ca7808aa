package oauth

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"code.dny.dev/ssrf"
)

const (
	fetchTimeout  = 5 * time.Second
	maxDocumentID = 512
)

// publicOnly checks each address after its name has been resolved and before it is dialled,
// so a name that leads to the operator's own network is refused however often it changes.
func publicOnly() *net.Dialer { return &net.Dialer{Control: ssrf.New(ssrf.WithAnyPort()).Safe} }

// newDocumentClient follows no redirect. Its own transport uses no proxy, which would dial for it unchecked.
func newDocumentClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		transport = &http.Transport{DialContext: publicOnly().DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: maxBodyBytes}
	}
	return &http.Client{
		Transport: transport, Timeout: fetchTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// documentHost returns the host of a client id that is the address of a metadata document, and otherwise "".
func documentHost(id string) string {
	u, err := url.Parse(id)
	if err != nil || len(id) > maxDocumentID || u.Scheme != "https" || u.User != nil || strings.ContainsFunc(id+u.Host, isNotPlain) ||
		strings.Trim(u.Path, "/") == "" || path.Clean(u.Path) != strings.TrimSuffix(u.Path, "/") {
		return ""
	}
	return u.Hostname()
}

// fetchClient reads a client ID metadata document. Its errors say nothing of the network behind this server.
func (s *Server) fetchClient(ctx context.Context, id string) (client, error) {
	body, err := s.fetch(ctx, id)
	if err != nil {
		s.config.Log.Info().Err(err).Msg("cannot fetch an OAuth client's metadata document")
		return client{}, errors.New("its metadata document cannot be fetched from the public internet")
	}
	var m metadata
	switch {
	case len(body) > maxBodyBytes || json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &m) != nil:
		return client{}, fmt.Errorf("its metadata document is not a JSON object of at most %d bytes", maxBodyBytes)
	case m.ID != id:
		return client{}, errors.New("the client_id in its metadata document is not that document's address")
	case strings.HasPrefix(m.AuthMethod, "client_secret"):
		return client{}, errors.New("a client with a metadata document cannot have a secret")
	default:
		return clientOf(m), nil
	}
}

func (s *Server) fetch(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	response, err := s.documents.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %d", request.URL.Host, response.StatusCode)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
}
