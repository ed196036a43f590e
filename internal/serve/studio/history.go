package studio

import (
	"net/http"
	"slices"
	"sync"

	"github.com/callflow/callflow/internal/serve/api"
)

// The history's limits, for all agents together.
const (
	keptVersions = 1000
	keptBytes    = 64 << 20
)

// A history has the files that the studio's saves replaced, so that an undo can put one back
// byte for byte. Each page keeps the list of its own saves, and so undoes nobody else's.
type history struct {
	mu sync.Mutex
	// versions has the oldest first.
	versions []pastVersion
	bytes    int
}

type pastVersion struct {
	path, version string
	data          []byte
}

func (h *history) keep(replaced *snapshot) {
	h.mu.Lock()
	defer h.mu.Unlock()
	past := pastVersion{replaced.agent.Path, replaced.version, replaced.files[replaced.main]}
	h.versions = append(h.versions, past)
	h.bytes += len(past.data)
	for len(h.versions) > keptVersions || h.bytes > keptBytes {
		h.bytes -= len(h.versions[0].data)
		h.versions = slices.Delete(h.versions, 0, 1)
	}
}

// fileAt returns what the agent's own file held at a version.
func (h *history) fileAt(now *snapshot, version string) ([]byte, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, past := range h.versions {
		if past.path == now.agent.Path && past.version == version {
			return past.data, nil
		}
	}
	return nil, api.Errorf(http.StatusGone, "forgotten", "the server no longer has that version of the file")
}
