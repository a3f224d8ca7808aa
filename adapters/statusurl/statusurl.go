// Package statusurl asks the operator's backend whether a detached execution is over.
package statusurl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

const (
	placeholder = "{executionId}"
	timeout     = 5 * time.Second
)

// Reader reads one status URL.
type Reader struct {
	template string
	client   *http.Client
}

// New returns the Reader of an HTTP URL that holds {executionId} in its path or
// query. A runner chooses that id, so it must not be able to choose the host.
func New(template string) (*Reader, error) {
	parsed, err := url.Parse(template) // it refuses braces in a host
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" ||
		!strings.Contains(parsed.Path+parsed.RawQuery, placeholder) {
		return nil, errors.New("the status URL must be http or https, with " + placeholder + " in its path or query")
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Reader{template: template, client: &http.Client{Timeout: timeout, CheckRedirect: stay}}, nil
}

// Settled reports whether the execution is over. One that the backend does not
// know, or will not show, is.
func (r *Reader) Settled(ctx context.Context, executionID string) (bool, error) {
	if strings.Trim(executionID, ".") == "" {
		return false, errors.New("the execution id would be read as a step in the path")
	}
	escaped := strings.ReplaceAll(url.QueryEscape(executionID), "+", "%20") // safe in a path too
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.ReplaceAll(r.template, placeholder, escaped), nil)
	if err != nil {
		return false, errors.Unwrap(err)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return false, errors.Unwrap(err) // without the URL, which may hold a credential
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code == http.StatusForbidden, code == http.StatusNotFound:
		return true, nil
	case code/100 != 2:
		return false, fmt.Errorf("the status URL answered %d", code)
	}
	var answer struct {
		Status string `json:"status"`
	}
	if json.UnmarshalRead(io.LimitReader(response.Body, onceward.MaxBodyBytes), &answer, api.Verbatim) != nil || answer.Status == "" {
		return false, errors.New(`the status URL did not answer {"status": "..."}`)
	}
	return !slices.Contains([]string{"queued", "pending", "running"}, strings.ToLower(answer.Status)), nil
}
