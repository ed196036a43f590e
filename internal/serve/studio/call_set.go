package studio

import (
	"slices"
	"sync"
)

const maxCalls = 64

// A callSet keeps the test calls that were used last.
type callSet struct {
	mutex sync.Mutex
	calls []*testCall
}

func (set *callSet) add(call *testCall) {
	set.mutex.Lock()
	defer set.mutex.Unlock()
	if len(set.calls) == maxCalls {
		set.calls[0].close()
		set.calls = slices.Delete(set.calls, 0, 1)
	}
	set.calls = append(set.calls, call)
}

func (set *callSet) get(tenant, id string) *testCall {
	set.mutex.Lock()
	defer set.mutex.Unlock()
	index := slices.IndexFunc(set.calls, func(call *testCall) bool { return call.tenant == tenant && call.id == id })
	if index < 0 {
		return nil
	}
	call := set.calls[index]
	set.calls = append(slices.Delete(set.calls, index, index+1), call)
	return call
}

// of returns a tenant's calls with an agent, the last used first.
func (set *callSet) of(tenant, agent string) []*testCall {
	set.mutex.Lock()
	defer set.mutex.Unlock()
	own := slices.DeleteFunc(slices.Clone(set.calls), func(call *testCall) bool { return call.tenant != tenant || call.agent.ID != agent })
	slices.Reverse(own)
	return own
}

func (set *callSet) close() error {
	set.mutex.Lock()
	defer set.mutex.Unlock()
	for _, call := range set.calls {
		call.close()
	}
	set.calls = nil
	return nil
}
