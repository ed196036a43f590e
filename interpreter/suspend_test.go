package interpreter_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
	"github.com/callflow/callflow/nodes"
)

// A suspendable is a recorded call that moves to a new Call at each suspend.
type suspendable struct {
	*liveHost
	record bytes.Buffer
}

func recorded(t *testing.T, source string, test func(*suspendable)) {
	live(t, source, nil, func(h *liveHost) {
		h.Close()
		s := &suspendable{liveHost: h}
		var err error
		h.Call, err = interpreter.Start(h.Context(), h.flow, interpreter.Options{Variables: map[string]string{"token": "abcab-99"}}, s.host())
		testkit.Must(h.T, err)
		test(s)
		h.Close()
		kept, err := record.Parse(s.record.Bytes())
		testkit.Must(h.T, err)
		replay, err := kept.Replay(nil)
		testkit.Must(h.T, err)
		if replay.Divergence != nil || replay.Node != h.Session().Node() || strings.Contains(s.record.String(), "abcab-99") {
			h.Errorf("the record parts from the call (%v), or holds its secret:\n%s", replay.Divergence, &s.record)
		}
	})
}

func (s *suspendable) host() interpreter.Host {
	return interpreter.Host{Model: s.liveHost, Tools: s.liveHost, Record: &s.record}
}

func (s *suspendable) suspend(patience time.Duration) {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	checkpoint, err := s.Suspend(ctx)
	testkit.Must(s.T, err)
	testkit.Equal(s.T, checkpoint.Recorded, s.record.Len())
	s.Call, err = interpreter.Resume(s.Context(), s.flow, checkpoint.Saved, s.host())
	testkit.Must(s.T, err)
}

func TestASuspendedCallWaitsForItsToolAndGoesOnRecording(t *testing.T) {
	recorded(t, liveBooking, func(s *suspendable) {
		s.suspend(time.Minute)
		s.after(0, "Which day?¶|<listen>")
		s.send(interpreter.InputUser, "Monday")
		s.after(time.Second, "One moment.¶")
		s.suspend(time.Minute)
		s.after(0, "Booked.¶|<listen>")
		testkit.Must(s.T, s.Send(s.Context(), interpreter.Input{Kind: interpreter.InputVariables, Variables: map[string]string{"note": "it is abcab-99"}}))
		s.send(interpreter.InputUser, "Thanks")
		s.after(0, "Goodbye.¶|<end agent_hangup>")
		testkit.Equal(s.T, s.runs.Load(), 1)
	})
}

func TestAToolThatOutlastsASuspendIsNotRunAgain(t *testing.T) {
	recorded(t, liveBooking, func(s *suspendable) {
		s.after(0, "Which day?¶|<listen>")
		s.send(interpreter.InputUser, "Monday")
		s.after(0, "One moment.¶")
		s.suspend(time.Second)
		s.after(0, "Error: MCP call failed: the call was resumed before the result came, so the outcome is unknown¶|<end agent_hangup>")
		testkit.Equal(s.T, s.runs.Load(), 1)
	})
}

func TestAHeldToolCanStillBeTakenBackAfterASuspend(t *testing.T) {
	recorded(t, liveBooking, func(s *suspendable) {
		s.after(0, "Which day?¶|<listen>")
		s.HoldTools()
		s.send(interpreter.InputUser, "Monday")
		s.after(0, "<held>|One moment.¶")
		s.suspend(time.Minute)
		s.send(interpreter.InputInterrupted, "")
		s.send(interpreter.InputUser, "no, Friday")
		s.after(time.Second, "<held>|One moment.¶")
		s.suspend(time.Minute)
		testkit.Equal(s.T, s.runs.Load(), 0)
		s.ReleaseTools()
		s.after(5*time.Second, "Booked.¶|<listen>")
		testkit.Equal(s.T, s.runs.Load(), 1)
		testkit.Contains(s.T, s.record.String(), `{\"day\":\"Monday no, Friday\"}`)
	})
}

func TestATransferWaitsForItsResultAcrossASuspend(t *testing.T) {
	recorded(t, `nodes: [{id: a, type: transfer_call, transfer_destination: "+14155550123"}]`, func(s *suspendable) {
		s.suspend(time.Minute)
		s.after(0, `<transfer_call {"number":"+14155550123"}>`)
		s.suspend(time.Minute)
		s.after(0, "")
		testkit.Must(s.T, s.Send(s.Context(), interpreter.Input{Kind: interpreter.InputTool, ID: s.action.ID, Result: nodes.ToolResult{}}))
		s.after(0, "<end call_transfer>")
	})
}

var writeCheckpoint = flag.Bool("write-checkpoint", false, "write the fixture of a checkpoint, for a new format")

func TestACheckpointOfFormat1StillResumes(t *testing.T) {
	const fixture = "testdata/saved/checkpoint-1.json"
	live(t, liveBooking, nil, func(h *liveHost) {
		if *writeCheckpoint {
			h.after(0, "Which day?¶|<listen>")
			h.HoldTools()
			h.send(interpreter.InputUser, "Monday")
			checkpoint, err := h.Checkpoint()
			testkit.Must(h.T, errors.Join(err, os.WriteFile(fixture, checkpoint.Saved, 0o644)))
		}
		h.Close()
		var err error
		h.Call, err = interpreter.Resume(h.Context(), h.flow, []byte(readText(h.T, fixture)), interpreter.Host{Tools: h})
		testkit.Must(h.T, err)
		h.after(0, "One moment.¶")
		h.ReleaseTools()
		h.after(5*time.Second, "Booked.¶|<listen>")
	})
}
