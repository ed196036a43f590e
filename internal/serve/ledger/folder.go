package ledger

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/verify/record"
	"github.com/callflow/callflow/interpreter"
)

const (
	// abandonedAfter is how long a record with no end must lie still before its call counts as over.
	abandonedAfter = 20 * time.Minute
	// clockTick is the coarsest time that a file system keeps.
	clockTick = 2 * time.Second
)

// A folderSource is the files that --record writes, and any record that is put beside them.
type folderSource struct {
	agents        *agents.Catalog
	parser        *record.Parser
	agent, folder string
	listedAt      time.Time
}

func (s *folderSource) list(_ context.Context, since time.Time) ([]listed, error) {
	info, err := os.Stat(s.folder)
	if err == nil && !since.IsZero() && info.ModTime().Before(s.listedAt.Add(-clockTick)) {
		return nil, nil
	}
	s.listedAt = time.Now()
	return s.names()
}

// names has the newest first, since the server starts each with its time.
func (s *folderSource) names() ([]listed, error) {
	entries, err := os.ReadDir(s.folder)
	if errors.Is(err, fs.ErrNotExist) { // a tenant's folder is made at its first call
		return nil, nil
	}
	var found []listed
	for _, entry := range slices.Backward(entries) {
		if entry.Type().IsRegular() && mayBeOf(s.agent, entry.Name()) && len(found) < MaxCalls {
			found = append(found, listed{entry.Name(), entry.Name()})
		}
	}
	return found, err
}

func (s *folderSource) read(ctx context.Context, names []string) (found []*Call, _ error) {
	served := s.agents.List()
	for _, name := range names {
		path := filepath.Join(s.folder, name)
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		call := &Call{}
		data, err := record.ReadFile(path)
		if err == nil {
			call.Record, err = s.parser.Parse(data)
		}
		call.Damage = err
		file := describeFile(name, call.Record)
		call.Key, call.ID = name, file.id()
		call.takeFromRecord(info.ModTime())
		call.Foreign = !file.isOf(s.agent, served)
		// A file that is just being written may yet turn out to be the agent's.
		if !call.Foreign || call.Damage != nil && !call.Final {
			found = append(found, call)
		}
	}
	return found, ctx.Err()
}

// takeFromRecord works out what the store keeps beside a record.
func (c *Call) takeFromRecord(written time.Time) {
	c.Started = written
	c.Ended = written
	if c.Record != nil {
		steps := c.Record.Steps
		if first, last := steps[0].Input.At, steps[len(steps)-1].Input.At; !first.IsZero() && !last.Before(first) {
			c.Started, c.Ended = first, last
		}
		c.Caller = c.Record.Options.Variables[callerVariable]
	}
	for _, event := range c.events() {
		switch {
		case event.Kind == interpreter.EventSet && event.Name == callerVariable:
			c.Caller = event.Text
		case event.Kind == interpreter.EventEnded:
			c.Reason = event.Text
		case event.Kind == interpreter.EventRolledBack: // the caller spoke over the goodbye
			c.Reason = ""
		}
	}
	still := time.Since(written)
	c.Final = still > abandonedAfter || c.Reason != "" && still > time.Minute
	switch {
	case c.Damage != nil && (c.Final || !errors.Is(c.Damage, record.ErrNoSteps)):
		c.Reason = Unreadable
	case c.Reason == "" && c.Final:
		c.Reason = Unfinished
	case c.Reason == "":
		c.Ended = time.Time{}
	}
}

const callerVariable = "user_number"

// A File is a record in the folder.
type File struct {
	Name    string
	Written time.Time
}

// Files returns the agent's newest records, whether the database has their calls too or not.
func (x *Index) Files(ctx context.Context, limit int) (files []File, _ error) {
	if x.folder == nil {
		return nil, nil
	}
	found, err := x.folder.names()
	for _, file := range found {
		if len(files) == limit {
			break
		}
		if info, err := os.Stat(filepath.Join(x.folder.folder, file.key)); err == nil && x.File(ctx, file.key) != nil {
			files = append(files, File{file.key, info.ModTime()})
		}
	}
	return files, err
}

// File returns the call in a record of the agent's, or nil.
func (x *Index) File(ctx context.Context, name string) *Call {
	if x.folder == nil || filepath.Base(name) != name {
		return nil
	}
	found, _ := x.folder.read(ctx, []string{name}) // its only error is the context's
	if len(found) == 0 || found[0].Foreign {
		return nil
	}
	return found[0]
}
