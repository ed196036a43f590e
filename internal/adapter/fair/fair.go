// Package fair shares a number of places among tenants, so that one with much
// slow work cannot make the others wait.
package fair

import (
	"context"
	"slices"
	"sync"
)

// greed lets a tenant hold this many places for each that is still free. Alone it
// gets eight ninths of them, and a newcomer always finds one.
const greed = 8

// Places are safe for concurrent use.
type Places struct {
	mu      sync.Mutex
	free    int
	tenants map[string]*tenant
}

type tenant struct {
	held    int
	waiting []chan struct{}
}

// NewPlaces returns this many places, all free.
func NewPlaces(count int) *Places { return &Places{free: count, tenants: map[string]*tenant{}} }

type tenantKey struct{}

// WithTenant says for whom the work under ctx is done. Work for nobody counts as one tenant's.
func WithTenant(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, tenantKey{}, name)
}

func tenantOf(ctx context.Context) string {
	name, _ := ctx.Value(tenantKey{}).(string)
	return name
}

// Waiting returns how many of the tenant's takers have no place yet.
func (p *Places) Waiting(ctx context.Context) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.tenants[tenantOf(ctx)]; t != nil {
		return len(t.waiting)
	}
	return 0
}

// Take waits for a place until ctx ends. leave gives it back, and may be called again.
func (p *Places) Take(ctx context.Context) (leave func(), err error) {
	name, given := tenantOf(ctx), make(chan struct{})
	p.mu.Lock()
	t := p.tenants[name]
	if t == nil {
		t = &tenant{}
		p.tenants[name] = t
	}
	t.waiting = append(t.waiting, given)
	p.giveOut()
	p.mu.Unlock()

	leave = sync.OnceFunc(func() { p.leave(name, given) })
	select {
	case <-given:
		return leave, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

func (p *Places) leave(name string, given chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.tenants[name]
	if i := slices.Index(t.waiting, given); i >= 0 {
		t.waiting = slices.Delete(t.waiting, i, i+1)
	} else {
		t.held--
		p.free++
	}
	if t.held == 0 && len(t.waiting) == 0 {
		delete(p.tenants, name)
	}
	p.giveOut()
}

// giveOut serves first the tenant that holds the fewest.
func (p *Places) giveOut() {
	for {
		var next *tenant
		for _, t := range p.tenants {
			if len(t.waiting) > 0 && (next == nil || t.held < next.held) {
				next = t
			}
		}
		if next == nil || next.held >= greed*p.free {
			return
		}
		close(next.waiting[0])
		next.waiting = next.waiting[1:]
		next.held++
		p.free--
	}
}
