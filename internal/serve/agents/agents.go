// Package agents keeps the flows of a directory loaded, and follows changes to
// their files.
package agents

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/spell"
	"github.com/callflow/callflow/internal/serve/periodic"
	"github.com/callflow/callflow/internal/verify/target"
)

// Errors of [Catalog.Runnable].
var (
	ErrUnknown = errors.New("there is no agent")
	ErrBroken  = errors.New("its flow has errors, which `callflow check` lists")
)

// An Agent is one flow file at one moment. It never changes.
type Agent struct {
	ID, Path string
	// Flow is the last version that loaded, or nil if none has.
	Flow *flow.Flow
	// Version is a hash of the files that Flow was loaded from.
	Version string
	// Inputs are those of Flow.
	Inputs []string
	// Problems are those of the file as it is now.
	Problems flow.Problems
	// Broken says that the file as it is now cannot run.
	Broken bool

	stamp string
}

// A Catalog is the agents under one path. It is safe for concurrent use.
type Catalog struct {
	root   string
	log    *slog.Logger
	agents atomic.Pointer[map[string]*Agent]

	reloading sync.Mutex
	// listing is what the last scan found. Of those files, notFlows hold no flow, and rivals have another's id.
	listing          []file
	notFlows, rivals map[string]bool
}

// Open loads the flows in a directory and those below it, or a single file.
// A broken flow is no error here: it is logged, and listed with its problems.
func Open(root string, log *slog.Logger) (*Catalog, error) {
	c := &Catalog{root: root, log: log}
	c.agents.Store(&map[string]*Agent{})
	return c, c.Reload()
}

// Root returns the path that the catalog was opened with.
func (c *Catalog) Root() string { return c.root }

// List returns every agent, by id.
func (c *Catalog) List() []*Agent {
	return slices.SortedFunc(maps.Values(*c.agents.Load()), func(a, b *Agent) int { return strings.Compare(a.ID, b.ID) })
}

// Get returns an agent as its file is now, or nil.
func (c *Catalog) Get(id string) *Agent {
	agent := (*c.agents.Load())[id]
	if agent != nil {
		if info, err := os.Stat(agent.Path); err == nil && stampOf(info) == agent.stamp {
			return agent
		}
	}
	_ = c.Reload() // Watch reports a directory that cannot be read
	return (*c.agents.Load())[id]
}

// Runnable is Get for a new conversation. Its errors are fit to show to a client.
func (c *Catalog) Runnable(id string) (*Agent, error) {
	switch agent := c.Get(id); {
	case agent == nil:
		return nil, fmt.Errorf("%w %.100q%s", ErrUnknown, id, spell.Hint(id[:min(len(id), 100)], slices.Sorted(maps.Keys(*c.agents.Load()))))
	case agent.Flow == nil:
		return nil, fmt.Errorf("agent %q cannot run: %w", id, ErrBroken)
	default:
		return agent, nil
	}
}

// Named is [Catalog.Runnable] for a swap, which may name an export by its agent_id.
func (c *Catalog) Named(id string) (*Agent, error) {
	agent, err := c.Runnable(id)
	if !errors.Is(err, ErrUnknown) {
		return agent, err
	}
	for _, other := range c.List() {
		if other.Flow != nil && graph.Of(other.Flow).AgentID() == id {
			return other, nil
		}
	}
	return nil, err
}

// PathOf returns where an agent's file is or, once that is gone, where it could be.
func (c *Catalog) PathOf(id string) string {
	if agent := (*c.agents.Load())[id]; agent != nil {
		return agent.Path
	}
	return filepath.Join(c.root, filepath.Base(id)+".yaml")
}

// Reload loads the files that have changed, and those that may use one as a component.
// The written ones count as changed, whatever their size and time say.
func (c *Catalog) Reload(written ...string) error {
	c.reloading.Lock()
	defer c.reloading.Unlock()
	files, err := scan(c.root)
	if err != nil || len(written) == 0 && slices.Equal(files, c.listing) {
		return err
	}
	before := *c.agents.Load()
	changed := changedFiles(c.listing, files, written)
	now := map[string]*Agent{}
	notFlows, rivals := map[string]bool{}, map[string]bool{}
	// A file that has an id keeps it, so that a stray copy cannot take over its calls.
	holders := slices.DeleteFunc(slices.Clone(files), func(f file) bool { return before[f.id] == nil || before[f.id].Path != f.path })
	for _, f := range slices.Concat(holders, files) {
		holder := now[f.id]
		if holder != nil && holder.Path == f.path {
			continue
		}
		if c.notFlows[f.path] && !changed[filepath.Clean(f.path)] {
			notFlows[f.path] = true
			continue
		}
		agent := before[f.id]
		if agent == nil || agent.Path != f.path || agent.dependsOn(changed) {
			agent = load(f, agent)
		}
		switch {
		case agent.notAFlow() && (before[f.id] == nil || before[f.id].Path != f.path):
			notFlows[f.path] = true
			if !c.notFlows[f.path] {
				c.log.Info("file skipped", "file", f.path, "reason", agent.Problems.Error())
			}
		case holder != nil:
			rivals[f.path] = true
			if !c.rivals[f.path] {
				c.log.Error("file skipped: another has the same agent id; rename one", "file", f.path, "agent", f.id, "other", holder.Path)
			}
		default:
			now[f.id] = agent
			c.report(before[f.id], agent)
		}
	}
	for id := range before {
		if now[id] == nil {
			c.log.Info("agent removed", "agent", id)
		}
	}
	c.listing = files
	c.notFlows, c.rivals = notFlows, rivals
	c.agents.Store(&now)
	return nil
}

// Watch looks for changes at each interval, until ctx ends.
func (c *Catalog) Watch(ctx context.Context, interval time.Duration) {
	periodic.Try(ctx, interval, func() error { return c.Reload() }, func(err error) {
		c.log.Error("cannot read the flows; the loaded ones stay", "error", err)
	})
}

func load(f file, before *Agent) *Agent {
	agent := &Agent{ID: f.id, Path: f.path, stamp: f.stamp}
	if before != nil && before.Path == f.path {
		agent.Flow, agent.Version = before.Flow, before.Version
		agent.Inputs = before.Inputs
	}
	loaded, err := flow.Load(f.path)
	if err == nil {
		if version := VersionOf(loaded); version != agent.Version {
			agent.Flow, agent.Version = loaded, version
			agent.Inputs = loaded.Inputs()
		}
		agent.Problems = loaded.Warnings()
		return agent
	}
	agent.Broken = true
	if !errors.As(err, &agent.Problems) {
		agent.Problems = flow.Problems{{File: f.path, Line: 1, Column: 1, Severity: document.Error, Code: "unreadable", Message: err.Error()}}
	}
	return agent
}

// dependsOn reports whether loading the agent again could give another result.
func (a *Agent) dependsOn(changed map[string]bool) bool {
	lacksComponent := slices.ContainsFunc(a.Problems, func(p flow.Problem) bool { return p.Code == "unknown-component" })
	if a.Broken || lacksComponent {
		return true
	}
	for name := range graph.Of(a.Flow).Files {
		if changed[filepath.Join(filepath.Dir(a.Path), name)] {
			return true
		}
	}
	return false
}

// notAFlow is true of rules, shared components and other files that may lie beside flows.
func (a *Agent) notAFlow() bool {
	return slices.ContainsFunc(a.Problems, func(p flow.Problem) bool { return p.Code == "not-a-flow" })
}

func (c *Catalog) report(before, now *Agent) {
	switch {
	case now.Broken && (before == nil || !slices.Equal(before.Problems, now.Problems)):
		c.log.Error("flow is broken", "agent", now.ID, "last_good_version", now.Version, "problems", now.Problems.Error())
	case !now.Broken && (before == nil || before.Broken || before.Version != now.Version):
		c.log.Info("agent loaded", "agent", now.ID, "version", now.Version, "file", now.Path, "warnings", len(now.Problems))
		c.reportGaps(now)
	}
}

// reportGaps logs what the flow asks for and a caller will not get.
func (c *Catalog) reportGaps(agent *Agent) {
	for _, problem := range agent.Problems {
		if problem.Code == "not-applied" || problem.Code == "platform-setting" {
			c.log.Warn("a setting is not applied", "agent", agent.ID, "line", problem.Line, "problem", problem.Message)
		}
	}
	for _, gap := range target.Gaps(agent.Flow) {
		c.log.Warn("part of the flow will not work", "agent", agent.ID, "on", gap.Targets, "node", gap.Node, "line", gap.Line, "problem", gap.Message)
	}
}

// VersionOf returns a hash of the files that a flow was loaded from.
func VersionOf(f *flow.Flow) string {
	files, hash := graph.Of(f).Files, sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%q %d\n", name, len(files[name]))
		hash.Write(files[name])
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
