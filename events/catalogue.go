package events

// Catalogue returns the definition of every event type that this binary knows.
func Catalogue() []Definition {
	return []Definition{
		Define[TurnOpened](),
		Define[TurnStopped](),
		Define[TurnEnded](),
		Define[TurnIdled](),
		Define[TurnResumed](),
		Define[CallSubmitted](Unchanged), // version 2 adds the members from WhenOffline on
		Define[CallApprovalRequested](),
		Define[CallAssessed](),
		Define[CallDecided](Unchanged), // version 2 adds Note and Person
		Define[CallHeld](),
		Define[CallReleased](),
		Define[CallQueued](),
		Define[CallOffered](),
		Define[CallHandedOver](),
		Define[CallClaimed](),
		Define[CallReturned](),
		Define[CallRenewed](),
		Define[CallFileAdded](),
		Define[CallLapsed](),
		Define[CallSettled](),
		Define[CallResolved](),
		Define[CallCancelDelivered](),
		Define[CallConfined](),
		Define[CallLeftRunning](),
		Define[CallStopRequested](),
		Define[CallLeftoversEnded](),
		Define[SlotJoined](),
		Define[SlotLeft](),
		Define[SlotTurnedAway](),
		Define[SlotAdmitted](),
		Define[SlotInterrupted](),
		Define[SlotHeld](),
		Define[SlotFollowed](),
		Define[SlotStatusRead](),
		Define[SlotExecutionSettled](),
		Define[SlotReleased](),
		Define[DeviceRegistered](Unchanged), // version 2 adds Ordered, Tool.PerCall, Tool.ReadOnly and Tool.Sandbox
		Define[DeviceRevoked](),
		Define[KeyCreated](Unchanged), // version 2 adds Name and Session
		Define[AuthorizationRefreshed](),
		Define[KeyRevoked](),
		Define[SessionOpened](),
		Define[SessionEnded](),
		Define[SessionRevoked](),
		Define[PairingCreated](),
		Define[PairingRedeemed](),
		Define[PairingExpired](),
		Define[SignInOpened](),
		Define[SignInEnded](),
		Define[GrantWithdrawn](Unchanged), // version 2 adds User
		Define[ErasureRequested](),
		Define[ErasureFinished](),
	}
}

// Type returns the stored name.
func (*TurnOpened) Type() string { return "turn.opened" }

// Type returns the stored name.
func (*TurnStopped) Type() string { return "turn.stopped" }

// Type returns the stored name.
func (*TurnEnded) Type() string { return "turn.ended" }

// Type returns the stored name.
func (*TurnIdled) Type() string { return "turn.idled" }

// Type returns the stored name.
func (*TurnResumed) Type() string { return "turn.resumed" }

// Type returns the stored name.
func (*CallSubmitted) Type() string { return "call.submitted" }

// Type returns the stored name.
func (*CallApprovalRequested) Type() string { return "call.approval_requested" }

// Type returns the stored name.
func (*CallAssessed) Type() string { return "call.assessed" }

// Type returns the stored name.
func (*CallDecided) Type() string { return "call.decided" }

// Type returns the stored name.
func (*CallHeld) Type() string { return "call.held" }

// Type returns the stored name.
func (*CallReleased) Type() string { return "call.released" }

// Type returns the stored name.
func (*CallQueued) Type() string { return "call.queued" }

// Type returns the stored name.
func (*CallOffered) Type() string { return "call.offered" }

// Type returns the stored name.
func (*CallHandedOver) Type() string { return "call.handed_over" }

// Type returns the stored name.
func (*CallClaimed) Type() string { return "call.claimed" }

// Type returns the stored name.
func (*CallReturned) Type() string { return "call.returned" }

// Type returns the stored name.
func (*CallRenewed) Type() string { return "call.renewed" }

// Type returns the stored name.
func (*CallLapsed) Type() string { return "call.lapsed" }

// Type returns the stored name.
func (*CallSettled) Type() string { return "call.settled" }

// Type returns the stored name.
func (*CallResolved) Type() string { return "call.resolved" }

// Type returns the stored name.
func (*CallCancelDelivered) Type() string { return "call.cancel_delivered" }

// Type returns the stored name.
func (*CallConfined) Type() string { return "call.confined" }

// Type returns the stored name.
func (*CallLeftRunning) Type() string { return "call.left_running" }

// Type returns the stored name.
func (*CallStopRequested) Type() string { return "call.stop_requested" }

// Type returns the stored name.
func (*CallLeftoversEnded) Type() string { return "call.leftovers_ended" }

// Type returns the stored name.
func (*SlotJoined) Type() string { return "slot.joined" }

// Type returns the stored name.
func (*SlotLeft) Type() string { return "slot.left" }

// Type returns the stored name.
func (*SlotTurnedAway) Type() string { return "slot.turned_away" }

// Type returns the stored name.
func (*SlotAdmitted) Type() string { return "slot.admitted" }

// Type returns the stored name.
func (*SlotInterrupted) Type() string { return "slot.interrupted" }

// Type returns the stored name.
func (*SlotHeld) Type() string { return "slot.held" }

// Type returns the stored name.
func (*SlotFollowed) Type() string { return "slot.followed" }

// Type returns the stored name.
func (*SlotStatusRead) Type() string { return "slot.status_read" }

// Type returns the stored name.
func (*SlotExecutionSettled) Type() string { return "slot.execution_settled" }

// Type returns the stored name.
func (*SlotReleased) Type() string { return "slot.released" }

// Type returns the stored name.
func (*DeviceRegistered) Type() string { return "device.registered" }

// Type returns the stored name.
func (*DeviceRevoked) Type() string { return "device.revoked" }

// Type returns the stored name.
func (*KeyCreated) Type() string { return "key.created" }

// Type returns the stored name.
func (*AuthorizationRefreshed) Type() string { return "authorization.refreshed" }

// Type returns the stored name.
func (*KeyRevoked) Type() string { return "key.revoked" }

// Type returns the stored name.
func (*SessionOpened) Type() string { return "session.opened" }

// Type returns the stored name.
func (*SessionEnded) Type() string { return "session.ended" }

// Type returns the stored name.
func (*SessionRevoked) Type() string { return "session.revoked" }

// Type returns the stored name.
func (*PairingCreated) Type() string { return "pairing.created" }

// Type returns the stored name.
func (*PairingRedeemed) Type() string { return "pairing.redeemed" }

// Type returns the stored name.
func (*PairingExpired) Type() string { return "pairing.expired" }

// Type returns the stored name.
func (*SignInOpened) Type() string { return "signin.opened" }

// Type returns the stored name.
func (*SignInEnded) Type() string { return "signin.ended" }

// Type returns the stored name.
func (*GrantWithdrawn) Type() string { return "grant.withdrawn" }
