package api

import (
	"regexp"
	"strings"
)

// traceparentShape is version 00 of W3C Trace Context.
var traceparentShape = regexp.MustCompile(`^00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)

// ValidTraceparent returns header, or "" if it is not valid. A bad one refuses nothing.
func ValidTraceparent(header string) string {
	if header == "" || !traceparentShape.MatchString(header) {
		return ""
	}
	if traceID, spanID := header[3:35], header[36:52]; strings.Trim(traceID, "0") == "" || strings.Trim(spanID, "0") == "" {
		return ""
	}
	return header
}
