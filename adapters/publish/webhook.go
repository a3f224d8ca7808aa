package publish

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// webhook is a Watermill publisher that posts each message, signed as Standard Webhooks says.
type webhook struct {
	url    string
	signer *standardwebhooks.Webhook
	client *http.Client
}

func newWebhook(address, secret string) (*webhook, error) {
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("the webhook's URL must start with https:// or http://, and name a host")
	}
	signer, err := standardwebhooks.NewWebhook(strings.TrimSpace(secret))
	if err != nil {
		return nil, errors.New("a webhook needs a secret in base64; make one with `echo whsec_$(openssl rand -base64 32)`")
	}
	return &webhook{url: address, signer: signer, client: &http.Client{
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func (w *webhook) Publish(_ string, messages ...*message.Message) error {
	for _, msg := range messages {
		if err := w.post(msg); err != nil {
			return err
		}
	}
	return nil
}

func (w *webhook) post(msg *message.Message) error {
	req, err := http.NewRequestWithContext(msg.Context(), http.MethodPost, w.url, bytes.NewReader(msg.Payload))
	if err != nil {
		return err
	}
	now := time.Now()
	signature, err := w.signer.Sign(msg.UUID, now, msg.Payload)
	if err != nil {
		return err
	}
	for name, value := range msg.Metadata {
		req.Header.Set(name, value)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(standardwebhooks.HeaderWebhookID, msg.UUID)
	req.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	req.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	res, err := w.client.Do(req)
	if err != nil {
		return fmt.Errorf("reach the webhook: %w", errors.Unwrap(err)) // the wrapper quotes the URL, which may hold a token
	}
	defer res.Body.Close()
	_, _ = io.CopyN(io.Discard, res.Body, 64<<10) // only so that the connection can be used again
	switch status := res.StatusCode; {
	case status/100 == 2:
		return nil
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w with status %d", errRefused, status)
	default:
		return fmt.Errorf("the webhook answered with status %d", status)
	}
}

func (w *webhook) Close() error {
	w.client.CloseIdleConnections()
	return nil
}
