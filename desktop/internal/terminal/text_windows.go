package terminal

import (
	"bytes"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/sys/windows"
)

// oemCodePage is CP_OEMCP, which stands for the system's own.
const oemCodePage = 1

// decodeLegacy returns text for output that is not UTF-8. Some programs print in the OEM code page whatever
// the console's is, and one command can run both kinds, so each line is decoded by itself.
func decodeLegacy(output []byte) string {
	var text strings.Builder
	for line := range bytes.Lines(output) {
		if !utf8.Valid(line) {
			wide := make([]uint16, len(line)) // no character takes more units than it has bytes
			if n, err := windows.MultiByteToWideChar(oemCodePage, 0, &line[0], int32(len(line)), &wide[0], int32(len(wide))); err == nil {
				line = []byte(string(utf16.Decode(wide[:n])))
			}
		}
		text.Write(bytes.ToValidUTF8(line, []byte("\uFFFD")))
	}
	return text.String()
}
