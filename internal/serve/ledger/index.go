package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// MaxCalls is how many of its newest calls an index takes from each source.
	MaxCalls  = 250_000
	batchSize = 100
	// readingTime is how long one request reads calls that are new to the index.
	readingTime = 400 * time.Millisecond
	// sweepInterval is how often all calls are listed, which finds those that were deleted, or stored late.
	sweepInterval = time.Minute
)

// An Index has the digests of a tenant's calls to one agent. It is safe for concurrent use.
type Index struct {
	logs *logSource
	// folder is nil without --record.
	folder *folderSource

	mutex   sync.Mutex
	shelves []*shelf
	swept   time.Time
	// version is that of the flow which the logs were followed through.
	version string
	// sorted is newest first. It is replaced, never changed, and nil when it is out of date.
	sorted []*Digest
}

// A shelf is the part of an index that comes from one source.
type shelf struct {
	source
	origin Origin
	// digests are by key, and nil for a call that is unread or another agent's.
	digests map[string]*Digest
	unread  []listed
	// changing has the keys of the calls that are not final.
	changing []listed
}

func (x *Index) add(origin Origin, from source) {
	x.shelves = append(x.shelves, &shelf{source: from, origin: origin, digests: map[string]*Digest{}})
}

// A View is an index at one moment.
type View struct {
	// Calls are newest first.
	Calls []*Digest
	// Unread is how many calls later looks have yet to take in.
	Unread int
	// Logs is how many logs from Retell there are.
	Logs int
}

// Look takes in new calls for a moment, newest first, and returns all that it has.
func (x *Index) Look(ctx context.Context) (View, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if err := x.list(ctx); err != nil {
		return View{}, err
	}
	for until := time.Now().Add(readingTime); x.unread() > 0 && time.Now().Before(until); {
		for _, s := range x.shelves {
			if err := x.read(ctx, s, min(len(s.unread), batchSize)); err != nil {
				return View{}, err
			}
		}
	}
	return View{x.all(), x.unread(), len(x.logs.held())}, nil
}

// Outdate makes the next look list all calls again.
func (x *Index) Outdate() {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.swept = time.Time{}
}

func (x *Index) unread() (count int) {
	for _, s := range x.shelves {
		count += len(s.unread)
	}
	return count
}

// list queues the calls that are new, or may have changed.
func (x *Index) list(ctx context.Context) error {
	x.followFlow()
	now := time.Now()
	sweep := now.Sub(x.swept) > sweepInterval
	if !sweep && x.unread() > 0 {
		return nil
	}
	var since time.Time
	if !sweep {
		since = x.swept.Add(-sweepInterval)
	}
	for _, s := range x.shelves {
		found, err := s.list(ctx, since)
		if err != nil {
			return err
		}
		s.queue(found)
		if sweep && s.keepOnly(found) {
			x.sorted = nil
		}
	}
	if sweep {
		x.swept = now
	}
	return nil
}

func (s *shelf) queue(found []listed) {
	next := s.changing
	for _, call := range found {
		if _, known := s.digests[call.key]; !known {
			s.digests[call.key] = nil
			next = append(next, call)
		}
	}
	s.unread = append(next, s.unread...)
	s.changing = nil
}

// keepOnly reports whether any call is gone. All of found must be queued.
func (s *shelf) keepOnly(found []listed) bool {
	if len(found) == len(s.digests) {
		return false
	}
	kept := make(map[string]*Digest, len(found))
	for _, call := range found {
		kept[call.key] = s.digests[call.key]
	}
	s.digests = kept
	return true
}

// read takes in the first of a shelf's unread calls.
func (x *Index) read(ctx context.Context, s *shelf, count int) error {
	if count == 0 {
		return nil
	}
	keys := make([]string, count)
	for i := range keys {
		keys[i] = s.unread[i].key
	}
	found, err := s.read(ctx, keys)
	if err != nil {
		return err
	}
	for _, key := range keys {
		s.digests[key] = nil
	}
	for _, call := range found {
		if !call.Foreign {
			s.digests[call.Key] = digestOf(call, s.origin)
		}
		if !call.Final {
			s.changing = append(s.changing, listed{call.Key, call.ID})
		}
	}
	s.unread = s.unread[count:]
	x.sorted = nil
	return nil
}

func (x *Index) all() []*Digest {
	if x.sorted != nil {
		return x.sorted
	}
	all := []*Digest{}
	for _, s := range x.shelves {
		for _, digest := range s.digests {
			if digest != nil {
				all = append(all, digest)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Digest) int {
		if a.Started != b.Started {
			return cmp.Compare(b.Started, a.Started)
		}
		return cmp.Or(strings.Compare(b.ID, a.ID), strings.Compare(b.key, a.key))
	})
	x.sorted = withoutCopies(all)
	return x.sorted
}

// withoutCopies drops the files of calls that the database has too. A call
// that went on after a restart has several files, and of those the last stays.
func withoutCopies(all []*Digest) []*Digest {
	if !slices.ContainsFunc(all, func(d *Digest) bool { return d.Origin == FromFolder }) {
		return all
	}
	kept := make(map[string][]int64, len(all))
	for _, d := range all {
		if d.Origin == FromStore {
			kept[d.ID] = append(kept[d.ID], d.Started)
		}
	}
	// The store notes the start just before the first step does.
	const slack = 2000
	return slices.DeleteFunc(all, func(d *Digest) bool {
		if d.Origin != FromFolder {
			return false
		}
		if slices.ContainsFunc(kept[d.ID], func(started int64) bool { return max(started-d.Started, d.Started-started) < slack }) {
			return true
		}
		kept[d.ID] = append(kept[d.ID], d.Started)
		return false
	})
}
