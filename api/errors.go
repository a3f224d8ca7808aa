package api

import "github.com/onceward/onceward"

// Problem is an error of the backend API, in the form of RFC 9457.
type Problem struct {
	Title  string        `json:"title"`
	Status int           `json:"status"`
	Detail string        `json:"detail"`
	Code   onceward.Code `json:"code"`
}

// DeviceError is an error of the device protocol.
type DeviceError struct {
	Error string        `json:"error"`
	Code  onceward.Code `json:"code"`
	// RetryAfter is when the request may be repeated.
	RetryAfter onceward.Instant `json:"retryAfter,omitzero"`
}
