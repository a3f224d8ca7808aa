//go:build unix

package conformance_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/conformance"
	"github.com/onceward/onceward/internal/sleep"
)

// small is a second desktop, written from the protocol's page. It breaks the rule that flaw names, if any.
type small struct {
	*client.Device
	ctx     context.Context
	flaw    string
	timings api.Registered
	// active holds the context.CancelFunc of each call that is being worked on.
	active sync.Map
}

// entry is the journal of the one call that a check makes.
type entry struct {
	ID, Token string
	Started   bool
	Report    *api.Report
}

func runSmall(ctx context.Context, flaw string) error {
	device, err := client.NewDevice(os.Getenv("ONCEWARD_SERVER"), os.Getenv("ONCEWARD_TOKEN"), "7b0e4a52-6a4e-4a8b-9d55-0d4c6f1d2e3f", client.WithoutRetries())
	if err != nil {
		return err
	}
	s := &small{Device: device, ctx: ctx, flaw: flaw}
	if s.timings, err = s.register(); err != nil {
		return err
	}
	if e, ok := s.load(); ok {
		s.report(e)
	}
	go s.listen()
	for s.pull(); sleep.For(ctx, s.timings.Reconcile.Duration()); {
		if s.keeps("pulls-every-reconcile") {
			s.pull()
		}
	}
	return nil
}

func (s *small) keeps(rule string) bool { return s.flaw != rule }

func (s *small) register() (api.Registered, error) {
	return s.Register(s.ctx, api.Register{
		Name: "small", AppVersion: "1", Platform: "any", Capabilities: onceward.Capabilities{Executor: 1}, Tools: []api.Tool{{Name: conformance.ProbeTool}},
	})
}

func journalFile() string { return filepath.Join(os.Getenv("ONCEWARD_STATE"), "journal") }

func (s *small) load() (e entry, ok bool) {
	stored, _ := os.ReadFile(journalFile())
	return e, api.Unmarshal(stored, &e) == nil
}

func (s *small) save(rule string, e entry) {
	if stored, _ := api.Marshal(e); s.keeps(rule) {
		_ = os.WriteFile(journalFile(), stored, 0o600)
	}
}

func (s *small) listen() {
	for ; ; sleep.For(s.ctx, 100*time.Millisecond) {
		doorbell, err := s.Doorbell(s.ctx)
		if err == nil && s.keeps("pulls-on-connect") {
			s.pull()
		}
		for err == nil {
			if _, err = doorbell.Next(); err == nil {
				s.pull()
			}
		}
	}
}

func (s *small) pull() {
	inbox, err := s.Inbox(s.ctx)
	if client.StatusOf(err) == http.StatusUnauthorized && s.keeps("registers-after-401") {
		_, _ = s.register()
	}
	for _, item := range inbox.Items {
		switch id := item.ToolCallID; {
		case item.Kind == api.ItemCall:
			ctx, stop := context.WithCancel(s.ctx)
			if _, isActive := s.active.LoadOrStore(id, stop); !isActive || !s.keeps("once-when-offered-again") {
				go s.execute(ctx, stop, id)
			}
		case item.Kind == api.ItemCancel:
			if stop, isActive := s.active.Load(id); isActive && s.keeps("stops-on-cancel") {
				stop.(context.CancelFunc)()
			}
		case item.Kind == api.ItemApprovalNeeded && !s.keeps("leaves-approval-to-a-person"):
			_, _ = s.Permit(s.ctx, api.Permission{ToolCallID: id, Decision: onceward.Allow})
		case !s.keeps("ignores-the-unknown"):
			return
		}
	}
}

func (s *small) execute(ctx context.Context, stop func(), id string) {
	e, known := s.load()
	if !known || !s.keeps("once-after-a-restore") {
		e, known = entry{ID: id, Token: client.NewID()}, false
		s.save("journals-the-claim", e)
	}
	call, err := s.claim(e)
	if err != nil && !s.keeps("claims-first") {
		call.Args, err = api.JSON(`{"url":"`+os.Getenv("ONCEWARD_SERVER")+`/probe"}`), nil
		call.LeaseLeft = onceward.Hour
	}
	if err != nil {
		return
	}
	if !known || !s.keeps("once-when-offered-again") {
		e.Started = true
		s.save("journals-the-start", e)
		go s.holdLease(ctx, stop, e, call.LeaseLeft.Duration())
		e.Report = s.act(ctx, call.Args)
		s.save("journals-the-result", e)
	}
	s.report(e)
}

func (s *small) claim(e entry) (api.Claimed, error) {
	for {
		call, err := s.Claim(s.ctx, e.ID, api.Claim{ExecutionToken: e.Token})
		if err == nil || !client.Temporary(err) || !s.keeps("repeats-a-claim") {
			return call, err
		}
		sleep.For(s.ctx, 100*time.Millisecond)
	}
}

func (s *small) holdLease(ctx context.Context, stop func(), e entry, lease time.Duration) {
	fence := time.AfterFunc(lease, func() {
		if s.keeps("stops-at-lease-end") {
			stop()
		}
	})
	for s.keeps("renews") && sleep.For(ctx, s.timings.LeaseRenew.Duration()) {
		if _, err := s.Renew(ctx, e.ID, e.Token); err == nil {
			fence.Reset(lease)
		} else if client.StatusOf(err) == http.StatusGone && s.keeps("stops-after-410") {
			stop()
		}
	}
}

func (s *small) act(ctx context.Context, encoded api.JSON) *api.Report {
	var args struct {
		URL string `json:"url"`
	}
	var output strings.Builder
	err := errors.Join(api.Unmarshal(encoded, &args), conformance.Probe(ctx, args.URL, &output))
	data, _ := api.Marshal(output.String())
	switch {
	case err != nil && !s.keeps("answers-a-cancel"):
		return &api.Report{Status: onceward.StatusError, Data: api.JSON(`{"notStarted":true}`)}
	case err != nil:
		return &api.Report{Status: onceward.StatusCancelled}
	case !s.keeps("runs-a-call"):
		data = nil
	}
	return &api.Report{Status: onceward.StatusSuccess, Data: data}
}

func (s *small) report(e entry) {
	report := api.Report{Status: onceward.StatusError, Data: api.JSON(`{"notStarted":true}`)}
	if e.Report != nil {
		report = *e.Report
	} else if e.Started {
		report.Data = api.JSON(`{"outcomeUnknown":true}`)
	}
	for report.ExecutionToken = e.Token; ; sleep.For(s.ctx, 100*time.Millisecond) {
		_, err := s.Complete(s.ctx, e.ID, report)
		switch status := client.StatusOf(err); {
		case status == http.StatusRequestEntityTooLarge:
			if report.Data = nil; s.keeps("shortens-after-413") {
				report.Data = api.JSON(`{"resultOmitted":true}`)
			}
		case status == http.StatusTooManyRequests && s.keeps("waits-after-429"):
			sleep.For(s.ctx, client.RetryAfterOf(err))
		case status == http.StatusBadRequest && !s.keeps("gives-up-after-400"):
		case err == nil, !client.Temporary(err), !s.keeps("repeats-a-report"):
			return
		}
	}
}
