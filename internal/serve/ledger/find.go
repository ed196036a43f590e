package ledger

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/callflow/callflow/internal/adapter/disk"
)

// Find returns the newest call with an id. If started is not empty, the call must have started in that millisecond.
func (x *Index) Find(ctx context.Context, id, started string) (*Call, *Digest, error) {
	digest, err := x.find(ctx, id, started)
	if err != nil {
		return nil, nil, err
	}
	found, err := x.open(ctx, []*Digest{digest})
	if err != nil || len(found) == 0 {
		return nil, nil, cmp.Or(err, ErrNoCall)
	}
	return found[0], digestOf(found[0], digest.Origin), nil
}

// find does not wait for the calls that are ahead of this one in the queue.
func (x *Index) find(ctx context.Context, id, started string) (*Digest, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if err := x.list(ctx); err != nil {
		return nil, err
	}
	inName := disk.SafeName(id)
	inName = inName[:min(len(inName), 60)]
	for _, s := range x.shelves {
		count := 0
		for i, call := range s.unread {
			if count < batchSize && (call.label == id || s.origin == FromFolder && (strings.Contains(call.label, inName) || strings.HasPrefix(call.label, id))) {
				s.unread[count], s.unread[i] = call, s.unread[count]
				count++
			}
		}
		if err := x.read(ctx, s, count); err != nil {
			return nil, err
		}
	}
	for _, d := range x.all() {
		if d.ID == id && (started == "" || started == strconv.FormatInt(d.Started, 10)) {
			return d, nil
		}
	}
	return nil, ErrNoCall
}

// open reads calls in full, in no order, and leaves out those that are gone.
func (x *Index) open(ctx context.Context, digests []*Digest) (all []*Call, _ error) {
	for _, s := range x.shelves {
		var keys []string
		for _, d := range digests {
			if d.Origin == s.origin {
				keys = append(keys, d.key)
			}
		}
		if keys == nil {
			continue
		}
		found, err := s.read(ctx, keys)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(found, func(call *Call) bool { return call.Foreign })...)
	}
	return all, nil
}
