package studio

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/author/amend"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/api"
	"github.com/callflow/callflow/internal/verify/golden"
)

// An acceptance is what it takes to make a scenario pass on the flow as it is now.
type acceptance struct {
	*amend.Amendment `json:"-"`
	// Token stands for all of it, so that nothing is accepted but what was shown.
	Token string `json:"token"`
	// Edits are those of the scenario, in words, and Diff is that of its golden.
	Edits []string `json:"edits"`
	Diff  string   `json:"diff"`

	path       string
	transcript []byte
}

func acceptanceOf(ctx context.Context, f *flow.Flow, path string) (*acceptance, error) {
	text, err := document.ReadFile(disk.Open, path)
	if err != nil {
		return nil, err
	}
	amended, err := amend.Scenario(ctx, f, path, text)
	if err != nil {
		return nil, err
	}
	stored, err := os.ReadFile(golden.PathOf(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	a := &acceptance{Amendment: amended, Edits: append([]string{}, amended.Changes...), path: path, transcript: golden.Render(f, amended.Call.Events)}
	diff, err := golden.Compare(stored, a.transcript)
	if err != nil {
		return nil, fmt.Errorf("its golden is kept: %w", err)
	}
	a.Diff = withoutHeading(diff)
	a.Token = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", a.Text, stored, a.transcript)))
	return a, nil
}

// withoutHeading returns the hunks of a unified diff.
func withoutHeading(diff string) string {
	return strings.TrimSuffix(diff[max(0, strings.Index(diff, "@@")):], "\n")
}

// acceptScenarios takes the tokens by their files. It writes none unless all are as they were shown.
func (s *studio) acceptScenarios(w http.ResponseWriter, r *http.Request) (any, error) {
	var request struct {
		Tokens map[string]string `json:"tokens"`
	}
	if err := api.Read(w, r, &request); err != nil {
		return nil, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	agent, err := s.runnableOf(r)
	if err != nil {
		return nil, err
	}
	paths, err := s.scenariosOf(agent)
	if err != nil {
		return nil, err
	}
	var accepted []*acceptance
	for _, path := range paths {
		token, wanted := request.Tokens[s.shownPath(path)]
		if !wanted {
			continue
		}
		if err := s.checkPair(path); err != nil {
			return nil, err
		}
		if a, err := acceptanceOf(r.Context(), agent.Flow, path); err == nil && a.Token == token {
			accepted = append(accepted, a)
		}
	}
	if len(accepted) < len(request.Tokens) {
		return nil, api.Errorf(http.StatusConflict, "changed_on_disk", "the flow or a scenario has changed meanwhile, so nothing was accepted; look again")
	}
	for _, a := range accepted {
		if err := s.overwriteScenario(a.path, a.Text, a.transcript); err != nil {
			return nil, err
		}
	}
	return map[string]int{"accepted": len(accepted)}, nil
}
