package publish

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	// minSecretBytes is the least that Standard Webhooks allows.
	minSecretBytes = 24
	// maxRetryAfter keeps one mistaken header from stopping a publisher for good.
	maxRetryAfter = 24 * time.Hour
	forever       = time.Duration(math.MaxInt64)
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
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) < minSecretBytes {
		return nil, fmt.Errorf("a webhook needs a secret of at least %d bytes, in base64; make one with `echo whsec_$(openssl rand -base64 32)`", minSecretBytes)
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	if err != nil {
		return nil, err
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
	switch status, wait := res.StatusCode, retryAfter(res.Header); {
	case status/100 == 2:
		return nil
	case status == http.StatusGone:
		return pauseError{errors.New("the webhook answered with status 410, so nothing more is sent to it; change its URL, or run `onceward publishers resend webhook`"), forever}
	case wait > 0:
		return pauseError{fmt.Errorf("the webhook answered with status %d, and asked for a pause of %s", status, wait.Round(time.Second)), wait}
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w with status %d", errRefused, status)
	default:
		return fmt.Errorf("the webhook answered with status %d", status)
	}
}

// retryAfter reads Retry-After, as seconds or as a date. It returns no more than 0 if there is none.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return min(time.Until(date), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // 0 if it is malformed, and the most if it is too large
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}

func (w *webhook) Close() error {
	w.client.CloseIdleConnections()
	return nil
}
