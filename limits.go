package onceward

// Limits on size and number. Past one, a request is refused with a message that names it.
const (
	MaxArgsBytes     = 1 << 20
	MaxBodyBytes     = 10 << 20
	MaxNesting       = 256
	MaxCallsPerTurn  = 10_000
	MaxOpenCalls     = 1_000 // in one turn, so that Stop fits one append
	MaxWaiters       = 1_000 // in one slot's line
	MaxInboxItems    = 500   // of each kind
	MaxMessageUnits  = 10_000
	MaxNoteUnits     = 2_000   // of a refusal
	MaxSignInsOfUser = 100     // or of an agent key, with unused links; one more ends the oldest
	MaxActiveChats   = 1_000   // in one answer about activity
	MaxToolBytes     = 8 << 20 // of one device's registration
	MaxTools         = 1_000   // of one device
)

// Limits on the files that one call uploads.
const (
	MaxFileBytesPerCall = 256 << 20
	MaxFilesPerCall     = 5_000 // files and folders
	MaxFilePathBytes    = 4096
)

// Limits on one agent key or session. Backend, admin and auditor keys have none.
const (
	MaxOpenTurnsOfAgent = 20_000
	MaxOpenCallsOfAgent = 10_000
	MaxDevicesOfSession = 32

	// Each node counts the rest by itself.
	MaxRequests    = 5_000 // in flight, of one kind
	MaxWaits       = 4_000 // under MaxRequests, so that waits never keep a repeated submit out
	MaxConnections = 64    // multiplexed ones
	MaxUploads     = 8     // of files, in flight
	MaxDownloads   = 32    // of files, in flight
	WorkPerSecond  = 500   // requests, and the calls that they submit
	WorkInBurst    = 10_000
)

// Limits on time.
const (
	DefaultBudget = Hour
	MaxBudget     = 24 * Hour
	IdleAfter     = 15 * Minute // with no open call, a turn leaves the nodes' memory until its next one
	MaxHold       = Hour        // of a slot, by an interrupted owner or under one lease
	MaxUploadTime = 30 * Minute // of one file
	CancelKept    = 24 * Hour   // how long a device is asked to report on a call settled without it
)

// Limits on the live output of one call.
const (
	MaxPieceBytes  = 1 << 20 // in one request of its runner
	MaxPieceChunks = 16_384
	// The server keeps about this much of the newest.
	KeptOutputBytes  = 4 << 20
	KeptOutputPieces = 4096
)
