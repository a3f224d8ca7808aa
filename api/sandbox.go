package api

// SandboxOffer says where the answer allow_sandboxed would let a call's chat work, or why this computer cannot offer it.
type SandboxOffer struct {
	// Folder is set if the answer may be given.
	Folder string `json:"folder,omitzero"`
	// Scope names Folder in the desktop's own terms. The answer's grant covers the calls that offer the same Scope.
	Scope string `json:"scope,omitzero"`
	// Unavailable is a sentence or two that say why the computer has no sandbox, and what to install.
	Unavailable string `json:"unavailable,omitzero"`
}

// Offered reports whether the answer allow_sandboxed may be given.
func (o SandboxOffer) Offered() bool { return o.Folder != "" }

// Label words the answer for a person.
func (o SandboxOffer) Label() string { return "Let this chat work in " + o.Folder + ", in a sandbox" }

// Digest stands for the offer's Scope as ScopeDigest does for an assessment's. It is empty if nothing is offered.
func (o SandboxOffer) Digest(salt string) string {
	if !o.Offered() {
		return ""
	}
	return ScopeDigest(salt, Assessment{Scope: "sandbox " + o.Scope})
}
