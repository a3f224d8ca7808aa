package esdbtest

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const maxAppendSize = 1 << 20

// Append takes the options and then the events of one append to one stream.
func (s service) Append(call streams.Streams_AppendServer) error {
	first, err := call.Recv()
	if err != nil {
		return err
	}
	options := first.GetOptions()
	if options.GetNoStream() == nil && !expectsRevision(options) {
		return status.Error(codes.Unimplemented, "the stand-in appends only at an exact revision")
	}
	var batch []*proposed
	for total := 0; ; {
		next, err := call.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		event := next.GetProposedMessage()
		if total += size(event); total > maxAppendSize {
			return exception(call.Context(), codes.InvalidArgument, "maximum-append-size-exceeded", "maximum-append-size", strconv.Itoa(maxAppendSize))
		}
		batch = append(batch, event)
	}
	if err := s.notLeader(call.Context()); err != nil {
		return err
	}
	answer, written := s.log.append(options, batch)
	if answer.GetSuccess() != nil {
		runOnce(&s.beforeCommit)
		s.log.commit(written)
		runOnce(&s.afterCommit)
	}
	return call.SendAndClose(answer)
}

func expectsRevision(options *streams.AppendReq_Options) bool {
	_, exact := options.GetExpectedStreamRevision().(*streams.AppendReq_Options_Revision)
	return exact
}

func runOnce(hook *atomic.Pointer[func()]) {
	if run := hook.Swap(nil); run != nil {
		(*run)()
	}
}

// append checks the revision against all that is written, committed or not. It returns how many events that is afterwards.
func (l *log) append(options *streams.AppendReq_Options, batch []*proposed) (answer *streams.AppendResp, written int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	name := string(options.GetStreamIdentifier().GetStreamName())
	stream, expected := l.streams[name], 0
	if expectsRevision(options) {
		expected = int(options.GetRevision()) + 1
	}
	success := &streams.AppendResp_Success{
		CurrentRevisionOption: &streams.AppendResp_Success_CurrentRevision{CurrentRevision: uint64(expected + len(batch) - 1)},
	}
	switch {
	case expected == len(stream):
		at := l.add(name, batch...).GetCommitPosition()
		success.PositionOption = &streams.AppendResp_Success_Position{Position: &streams.AppendResp_Position{CommitPosition: at, PreparePosition: at}}
		if l.appends++; l.appends%chatterEvery == 0 {
			l.addSystemEvent()
		}
	case expected+len(batch) <= len(stream) && slices.EqualFunc(batch, stream[expected:expected+len(batch)], sameID):
		// A repeat writes nothing. The protocol lets its answer have no position, so this one never has.
		success.PositionOption = &streams.AppendResp_Success_NoPosition{NoPosition: &shared.Empty{}}
	default:
		wrong := &streams.AppendResp_WrongExpectedVersion{
			CurrentRevisionOption: &streams.AppendResp_WrongExpectedVersion_CurrentNoStream{CurrentNoStream: &shared.Empty{}},
		}
		if len(stream) > 0 {
			wrong.CurrentRevisionOption = &streams.AppendResp_WrongExpectedVersion_CurrentRevision{CurrentRevision: uint64(len(stream) - 1)}
		}
		return &streams.AppendResp{Result: &streams.AppendResp_WrongExpectedVersion_{WrongExpectedVersion: wrong}}, len(l.all)
	}
	return &streams.AppendResp{Result: &streams.AppendResp_Success_{Success: success}}, len(l.all)
}

// sameID is all that the server compares of a repeat: never the content.
func sameID(p *proposed, r *recorded) bool { return proto.Equal(p.Id, r.Id) }
