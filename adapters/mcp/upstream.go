package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

const (
	// maxMessageBytes allows for a result that grows when it is escaped again.
	maxMessageBytes = 8 * onceward.MaxBodyBytes
	// silenceTimeout ends a stream whose keep-alives have stopped, as they do on a connection that died while the computer slept.
	silenceTimeout = time.Minute
)

// errNotSent is in the chain of an error after which the server has certainly done nothing.
var errNotSent = errors.New("the request did not get through to Onceward, which must be running and be given an agent key")

// upstream is the server behind a relay.
type upstream struct{ url, key, session string }

// exchange sends a request, or with nil opens the stream of changes. It calls begun when the server begins to answer, and receive for each message.
func (u upstream) exchange(ctx context.Context, request *jsonrpc.Request, begun func(), receive func(jsonrpc.Message)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(silenceTimeout, cancel)
	defer watchdog.Stop()
	r, err := u.newRequest(ctx, request)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotSent, err)
	}
	response, err := http.DefaultTransport.RoundTrip(r) // which follows no redirect, so the key goes nowhere else
	if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "dial" {
		return fmt.Errorf("%w: %w", errNotSent, err)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	begun()
	if !strings.HasPrefix(response.Header.Get("Content-Type"), eventStreamType) {
		return receiveWhole(response, receive)
	}
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(nil, maxMessageBytes); lines.Scan(); watchdog.Reset(silenceTimeout) {
		if data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData { // the server writes each message on one line
			m, err := jsonrpc.DecodeMessage(bytes.Clone(data))
			if err != nil {
				return io.ErrUnexpectedEOF
			}
			receive(m)
		}
	}
	return lines.Err()
}

// receiveWhole reads an answer that is not a stream: an error of the protocol, or of HTTP.
func receiveWhole(response *http.Response, receive func(jsonrpc.Message)) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, smallRequest)) // what arrived is enough to report
	if m, err := jsonrpc.DecodeMessage(body); err == nil {
		receive(m)
		return nil
	}
	err := fmt.Errorf("the server answered %s: %.300s", response.Status, bytes.TrimSpace(body))
	if response.StatusCode/100 == 3 || response.StatusCode/100 == 4 {
		return fmt.Errorf("%w: %w", errNotSent, err)
	}
	return err
}

func (u upstream) newRequest(ctx context.Context, request *jsonrpc.Request) (r *http.Request, err error) {
	method, body := http.MethodGet, []byte(nil)
	var sent struct {
		Name string   `json:"name"`
		Meta sdk.Meta `json:"_meta"`
	}
	if request != nil {
		_ = api.Unmarshal(request.Params, &sent) // the server refuses what is malformed
		if body, err = jsonrpc.EncodeMessage(request); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	if r, err = http.NewRequestWithContext(ctx, method, u.url, bytes.NewReader(body)); err != nil {
		return nil, err
	}
	r.Header.Set("Authorization", "Bearer "+u.key)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, "+eventStreamType)
	r.Header.Set(sessionHeader, u.session)
	if version, says := sent.Meta[sdk.MetaKeyProtocolVersion].(string); says {
		r.Header.Set("Mcp-Protocol-Version", version)
		r.Header.Set("Mcp-Method", request.Method)
		r.Header.Set("Mcp-Name", sent.Name)
	}
	return r, nil
}
