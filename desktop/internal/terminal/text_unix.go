//go:build unix

package terminal

import "bytes"

// decodeLegacy returns text for output that is not UTF-8.
func decodeLegacy(output []byte) string { return string(bytes.ToValidUTF8(output, []byte("\uFFFD"))) }
