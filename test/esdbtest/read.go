package esdbtest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// Read serves a read of one stream, a read of $all, or a subscription to $all.
func (s service) Read(request *streams.ReadReq, call streams.Streams_ReadServer) error {
	if slices.Contains(metadata.ValueFromIncomingContext(call.Context(), "requires-leader"), "true") {
		if err := s.notLeader(call.Context()); err != nil {
			return err
		}
	}
	options := request.GetOptions()
	defer s.reads.Add(1)
	switch {
	case options.GetSubscription() != nil:
		return s.subscribe(options, call)
	case options.GetStream() != nil:
		return s.readStream(options, call)
	default:
		return s.readAll(options, call)
	}
}

func (s service) readStream(options *streams.ReadReq_Options, call streams.Streams_ReadServer) error {
	from := options.GetStream()
	stream := s.log.stream(string(from.GetStreamIdentifier().GetStreamName()))
	if len(stream) == 0 {
		return call.Send(&streams.ReadResp{Content: &streams.ReadResp_StreamNotFound_{
			StreamNotFound: &streams.ReadResp_StreamNotFound{StreamIdentifier: from.GetStreamIdentifier()},
		}})
	}
	cut := from.GetRevision()
	if options.GetReadDirection() == streams.ReadReq_Options_Backwards {
		cut++ // in either direction a read of a stream includes the revision that it names
	}
	if from.GetEnd() != nil || cut > uint64(len(stream)) {
		cut = uint64(len(stream))
	}
	return s.send(stream, int(cut), options, call)
}

func (s service) readAll(options *streams.ReadReq_Options, call streams.Streams_ReadServer) error {
	all, end, _ := s.log.snapshot()
	at := options.GetAll().GetPosition().GetCommitPosition()
	if options.GetAll().GetEnd() != nil {
		at = end
	}
	cut, exact := slices.BinarySearchFunc(all, at, func(r *recorded, at uint64) int { return cmp.Compare(r.CommitPosition, at) })
	if !exact && at != end {
		// The server's plain read has no case for an invalid position, so it reports it as any other fault.
		return status.Error(codes.Unknown, "unexpected result of a read: InvalidPosition")
	}
	return s.send(all, cut, options, call)
}

// send sends the events from index cut on or, backwards, those before it.
func (s service) send(list []*recorded, cut int, options *streams.ReadReq_Options, call streams.Streams_ReadServer) error {
	inOrder := slices.All(list[cut:])
	if options.GetReadDirection() == streams.ReadReq_Options_Backwards {
		inOrder = slices.Backward(list[:cut])
	}
	left := options.GetCount()
	for _, r := range inOrder {
		if left == 0 {
			break
		}
		left--
		s.served.Add(1)
		if err := call.Send(found(r)); err != nil {
			return err
		}
	}
	return nil
}

func (s service) subscribe(options *streams.ReadReq_Options, call streams.Streams_ReadServer) error {
	prefixes := options.GetFilter().GetStreamIdentifier().GetPrefix()
	if options.GetAll().GetEnd() == nil || len(prefixes) == 0 {
		return status.Error(codes.Unimplemented, "the stand-in subscribes only to $all, from its end, by stream prefix")
	}
	seen, _, grown := s.log.snapshot()
	err := call.Send(&streams.ReadResp{Content: &streams.ReadResp_Confirmation{Confirmation: &streams.ReadResp_SubscriptionConfirmation{}}})
	for err == nil {
		select {
		case <-call.Context().Done():
			return call.Context().Err()
		case <-grown:
		}
		sent := len(seen)
		seen, _, grown = s.log.snapshot()
		for _, r := range seen[sent:] {
			if err == nil && slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(string(r.StreamIdentifier.StreamName), p) }) {
				err = call.Send(found(r))
			}
		}
	}
	return err
}

func found(r *recorded) *streams.ReadResp {
	return &streams.ReadResp{Content: &streams.ReadResp_Event{Event: &streams.ReadResp_ReadEvent{
		Event: r, Position: &streams.ReadResp_ReadEvent_CommitPosition{CommitPosition: r.CommitPosition},
	}}}
}
