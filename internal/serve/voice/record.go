package voice

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/serve/calls"
	"github.com/callflow/callflow/interpreter"
)

// checkRecordDir makes the folder, and a file in it, so that a server which could record nothing does not start.
func checkRecordDir(directory string) error {
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	probe, err := os.CreateTemp(directory, ".probe-*")
	if err != nil {
		return fmt.Errorf("--record: no file can be written in %s: %w", directory, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// newLeg returns the host of the current agent's call. earlier is the record of one that is resumed.
func (c *conversation) newLeg(earlier []byte) interpreter.Host {
	kept := c.journalRecord()
	if c.hub.options.RecordDir == "" {
		return c.host(kept)
	}
	c.file = &recordFile{directory: calls.RecordFolder(c.hub.options.RecordDir, c.scope.tenant), name: c.agent.ID + "-" + c.id, log: c.log()}
	if earlier != nil {
		_, _ = c.file.Write(earlier) // it logs its own failure
	}
	if kept == nil {
		return c.host(c.file)
	}
	return c.host(io.MultiWriter(kept, c.file))
}

func (c *conversation) journalRecord() io.Writer {
	if c.journal == nil {
		return nil
	}
	return c.journal.Record()
}

// A recordFile is created at its first write. A failure is logged, and ends this file alone.
type recordFile struct {
	directory, name string
	log             *slog.Logger
	file            *os.File
	failed          bool
}

func (r *recordFile) Write(data []byte) (int, error) {
	if !r.failed {
		if err := r.write(data); err != nil {
			r.log.Error("the call is not recorded from here on", "error", err)
			r.failed = true
		}
	}
	return len(data), nil
}

func (r *recordFile) write(data []byte) (err error) {
	if r.file == nil {
		if err := os.MkdirAll(r.directory, 0o700); err != nil {
			return err
		}
		name := disk.SafeName(r.name)
		r.file, err = os.CreateTemp(r.directory, time.Now().UTC().Format("20060102T150405Z-")+name[:min(len(name), 150)]+"-*.record.jsonl")
		if err != nil {
			return err
		}
	}
	_, err = r.file.Write(data)
	return err
}

// close takes nil.
func (r *recordFile) close() {
	if r == nil || r.file == nil {
		return
	}
	if err := r.file.Close(); err != nil {
		r.log.Error("the call's record may be incomplete", "error", err)
	}
}
