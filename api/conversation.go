package api

import "github.com/onceward/onceward"

// ConversationCall is a call as one step of a conversation.
type ConversationCall struct {
	CallSummary
	ChatTitle string `json:"chatTitle,omitzero"`
	AskedBy   Party  `json:"askedBy"`
	// Decision and DecidedBy are set if a person, or a grant, answered the call.
	Decision  onceward.Decision `json:"decision,omitzero"`
	DecidedBy *Party            `json:"decidedBy,omitzero"`
	// Rule is the rule of the desktop's policy that let the call run unasked, if the desktop named one.
	Rule string `json:"rule,omitzero"`
	// Consent says in words who or what allowed the call, or declined it.
	Consent string `json:"consent,omitzero"`
	// Confined says whether the call ran in a sandbox. It is absent until its runner has reported that it ran.
	Confined *bool `json:"confined,omitzero"`
	// ResultLine is what came of the call, in one line for a person.
	ResultLine string `json:"resultLine"`
}

// Party is someone who acted on a call.
type Party struct {
	// Actor is as in events, or "grant:ID".
	Actor string `json:"actor"`
	// Name is for people. It falls back on Actor.
	Name string `json:"name"`
}
