package api

// Assessment is a desktop's account of what a call would do there.
type Assessment struct {
	// Scope names, in the desktop's own terms, the calls that a remembered answer to this one
	// would cover, such as those in one folder. A grant answers only calls of the same Scope.
	Scope string `json:"scope,omitzero"`
	// Covers says the same to a person. It completes "Always allow".
	Covers string `json:"covers,omitzero"`
	// Once is set if no answer to the call may be remembered, and no remembered one counts.
	Once bool `json:"once,omitzero"`
	// Why is a sentence that says why the call asks, if its tool alone does not explain that.
	Why string `json:"why,omitzero"`
	// Folder is the real folder that a command would run in, or that holds the file that the call names.
	Folder string `json:"folder,omitzero"`
	// Change is what a write or an edit would do.
	Change *FileChange `json:"change,omitzero"`
	// Sandbox is the offer of the answer allow_sandboxed. It is zero if no sandbox could cover the call.
	Sandbox SandboxOffer `json:"sandbox,omitzero"`
}
