package api

import (
	"time"

	"github.com/onceward/onceward"
)

// Slot is a resource that one run may use at a time. Owner is null when it is free.
type Slot struct {
	Name    string       `json:"slot"`
	Owner   *SlotOwner   `json:"owner"`
	Waiters []SlotWaiter `json:"waiters"`
	// Blocked lists, in submit order, the first 1,000 calls that need the slot but cannot join its line yet. Only reads of the present have it.
	Blocked []BlockedCall `json:"blocked,omitzero"`
}

// BlockedCall is a queued call that waits for an earlier one of its turn or chat.
type BlockedCall struct {
	Call string `json:"call"`
	// Behind is the earlier call, and Undecided is set if that awaits approval.
	Behind    string `json:"behind"`
	Undecided bool   `json:"undecided,omitzero"`
}

// SlotOwner says what holds a slot, since when, and why.
type SlotOwner struct {
	Kind        onceward.OwnerKind `json:"kind"`
	Call        string             `json:"call,omitzero"`
	ExecutionID string             `json:"executionId,omitzero"`
	Since       time.Time          `json:"since"`
	Why         string             `json:"why"`
	// Until is when the hold runs out by itself. An open call's has no such time.
	Until         time.Time `json:"until,omitzero"`
	FollowedUntil time.Time `json:"followedUntil,omitzero"`
}

// SlotWaiter is a call in a slot's line.
type SlotWaiter struct {
	Call  string    `json:"call"`
	Since time.Time `json:"since"`
}

// SlotRequest holds, follows or releases a slot.
type SlotRequest struct {
	// ExecutionID names the run, or the owning call.
	ExecutionID string `json:"executionId"`
	// Lease is how long a hold or a follow lasts unless it is repeated.
	Lease *onceward.Millis `json:"leaseMs,omitzero"`
	// Force releases an owner that may still be running, settling its call first.
	Force bool `json:"force,omitzero"`
}
