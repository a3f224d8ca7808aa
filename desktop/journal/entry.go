package journal

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// Entry is all that the journal knows about one call. Each replaces the one before.
type Entry struct {
	ID    string           `json:"id"`
	Stage Stage            `json:"stage"`
	At    onceward.Instant `json:"at"`
	Token Token            `json:"token,omitzero"`
	// Approval is the answer given on this computer, if any.
	Approval Approval `json:"approval,omitzero"`
	// FileChanged is set if the call was given back because its file was no longer as it had been shown.
	FileChanged bool `json:"fileChanged,omitzero"`
	// Fingerprint is known from Started on.
	Fingerprint Fingerprint `json:"fingerprint,omitzero"`
	// Confined is set from Started on if the call runs in a sandbox.
	Confined bool `json:"confined,omitzero"`
	// Ending is known from Ended on.
	Ending Ending `json:"ending,omitzero"`
	// Report is kept only while the stage is Ended.
	Report *api.Report `json:"report,omitzero"`
}

// Unclaimed reports whether this desktop may claim the call: it has never tried
// to, or has given it back. In that case Token is that of the claim that it gave back.
func (e Entry) Unclaimed() bool { return e.Stage == "" || e.Stage == Approved || e.Stage == Returning }

// Claiming returns an unclaimed entry as it is written before the claim. After a return the
// token follows from the last, so a refused claim and the one that is tried next are the same claim.
func (e Entry) Claiming() Entry {
	if e.Stage = Claiming; e.Token == (Token{}) {
		e.Token = NewToken()
	} else {
		e.Token = e.Token.Next()
	}
	return e
}

// Stage is how far a call has come. Each is written before the step that it names.
type Stage string

// The stages of a call, in order.
const (
	Approved  Stage = "approved"  // before the answer is sent
	Claiming  Stage = "claiming"  // before the claim
	Returning Stage = "returning" // before a claimed call is given back, to begin again
	Started   Stage = "started"   // before the action
	Ended     Stage = "ended"     // before the report
	Finished  Stage = "finished"  // the server has answered the report
)

// Ending is what remains of a report once it has been delivered.
type Ending uint8

// The endings. Their numbers are stored.
const (
	Succeeded    Ending = 1
	Failed       Ending = 2
	TimedOut     Ending = 3
	Interrupted  Ending = 4
	NeverStarted Ending = 5
)

// Approval is this computer's consent to exactly one call.
type Approval struct {
	Digest string `json:"digest"`
	// Scope is that of the call's assessment.
	Scope string `json:"scope,omitzero"`
	// FileVersion is that of the change that the person was shown, if any.
	FileVersion string `json:"fileVersion,omitzero"`
	// ByPerson is false if a rule of the policy answered.
	ByPerson bool `json:"byPerson,omitzero"`
	// Sandboxed is set if the answer was allow_sandboxed.
	Sandboxed bool `json:"sandboxed,omitzero"`
}

// Token is an execution token.
type Token [16]byte

// NewToken mints a token from a secure source.
func NewToken() (token Token) {
	_, _ = rand.Read(token[:]) // never fails
	return token
}

// Next returns a second token, which is as secret as t and needs no entry of its own.
func (t Token) Next() Token {
	sum := sha256.Sum256(append([]byte("next token "), t[:]...))
	return Token(sum[:])
}

// String returns the token as it is sent.
func (t Token) String() string { return hex.EncodeToString(t[:]) }

// Fingerprint tells a call that is offered again from another call with the same id.
type Fingerprint [8]byte

// FingerprintOf returns the fingerprint of the call with the given digest.
func FingerprintOf(digest string) Fingerprint {
	sum := sha256.Sum256([]byte(digest))
	return Fingerprint(sum[:])
}

func (e Ending) String() string {
	return map[Ending]string{
		Succeeded: "succeeded", Failed: "failed", TimedOut: "timed out", Interrupted: "interrupted", NeverStarted: "never started",
	}[e]
}
