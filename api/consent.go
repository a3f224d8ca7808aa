package api

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// Consent names the Assessment that a call's approval was given for.
type Consent struct {
	// Salt differs for each device, and is kept out of the log.
	Salt string `json:"salt"`
	// Scope is the result of ScopeDigest.
	Scope string `json:"scope"`
	// Sandbox is set if the approval is allow_sandboxed, or its grant. Scope is then a SandboxOffer's
	// Digest, and a command must run confined.
	Sandbox bool `json:"sandbox,omitzero"`
	// FileVersion is the result of VersionDigest. It is set if a person was shown a change to a file.
	FileVersion string `json:"fileVersion,omitzero"`
}

// Covers reports whether the approval was given for a call such as a describes.
func (c Consent) Covers(a Assessment) bool {
	if c.Sandbox {
		return a.Sandbox.Offered() && c.Scope == a.Sandbox.Digest(c.Salt)
	}
	return c.Scope == ScopeDigest(c.Salt, a)
}

// ScopeDigest stands for an assessment's Scope and Once without giving them away:
// it is the hex SHA-256 of salt, Scope and "true" or "false", joined by NUL. It is empty if both are unset.
func ScopeDigest(salt string, a Assessment) string {
	if a.Scope == "" && !a.Once {
		return ""
	}
	sum := sha256.Sum256([]byte(salt + "\x00" + a.Scope + "\x00" + strconv.FormatBool(a.Once)))
	return hex.EncodeToString(sum[:])
}

// VersionDigest stands for a FileChange's Version without giving it away: it is
// the hex SHA-256 of salt and version, joined by NUL. It is empty if version is.
func VersionDigest(salt, version string) string {
	if version == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(salt + "\x00" + version))
	return hex.EncodeToString(sum[:])
}
