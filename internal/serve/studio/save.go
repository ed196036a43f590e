package studio

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/callflow/callflow/internal/author/rewrite"
	"github.com/callflow/callflow/internal/core/catalog"
	"github.com/callflow/callflow/internal/core/document"
	"github.com/callflow/callflow/internal/serve/api"
)

const maxEdits = 1000

var errChangedOnDisk = api.Errorf(http.StatusConflict, "changed_on_disk",
	"the file was changed on disk meanwhile, so nothing was saved; look at it as it is now, and save again")

// An edit sets the value at a path, or removes it if it has none.
type edit struct {
	Path  rewrite.Path    `json:"path"`
	Value json.RawMessage `json:"value"`
}

// A changeRequest changes one version of an agent's own file, by edits or by giving its whole text.
type changeRequest struct {
	Version string  `json:"version"`
	Edits   []edit  `json:"edits"`
	Text    *string `json:"text"`
	// Restore, in place of those, names an earlier version to put back.
	Restore string `json:"restore"`
	// Numbering, if given, is that of the marks in the change.
	Numbering string `json:"numbering"`
	// Ask has a change that calls for a second look answered with its review, and not saved.
	Ask bool `json:"ask"`
}

func readChange(w http.ResponseWriter, r *http.Request) (request changeRequest, err error) {
	switch err := api.Read(w, r, &request); {
	case err != nil:
		return request, err
	case len(request.Edits) > maxEdits:
		return request, api.Invalid("there are %d edits; the limit is %d", len(request.Edits), maxEdits)
	case len(request.Edits) > 0 && request.Text != nil:
		return request, api.Invalid("give edits or text, not both")
	default:
		return request, nil
	}
}

// A proposal is an agent as it is, and as a change would leave it.
type proposal struct{ before, after *snapshot }

func (s *studio) propose(r *http.Request, request changeRequest) (p proposal, err error) {
	p.before, err = s.snapshotOf(r)
	if err != nil {
		return p, err
	}
	if p.before.version != request.Version || request.Numbering != "" && request.Numbering != s.vaults.numbering {
		return p, errChangedOnDisk
	}
	var data []byte
	switch {
	case request.Restore != "":
		data, err = s.history.fileAt(p.before, request.Restore)
	case request.Text != nil:
		data, err = s.retyped(p.before, *request.Text)
	default:
		data, err = s.edited(p.before, request.Edits)
	}
	if err != nil {
		return p, err
	}
	p.after, err = snapshotWith(p.before.agent, data)
	return p, err
}

// stopsTheFlow reports whether a flow that runs would no longer load.
func (p proposal) stopsTheFlow() bool { return p.before.flow != nil && p.after.flow == nil }

func (s *studio) editAgent(w http.ResponseWriter, r *http.Request) (any, error) {
	request, err := readChange(w, r)
	if err != nil {
		return nil, err
	}
	p, err := s.propose(r, request)
	if err != nil {
		return nil, err
	}
	// New calls would run it at once.
	if p.stopsTheFlow() {
		return nil, refused("nothing was saved, since the flow would no longer run:\n%v", s.shownProblems(s.hideIn(p), p.after.faults))
	}
	if moved, only := p.onlyMoves(); only {
		s.findings.carryOver(p, moved)
	} else if request.Ask {
		if question, err := s.questionOf(r, p); err != nil || question != nil {
			return map[string]*review{"question": question}, err
		}
	}
	if err := s.write(p); err != nil {
		return nil, err
	}
	return s.showAgent(w, r)
}

func (s *studio) write(p proposal) error {
	agent := p.before.agent
	old, data := p.before.files[p.before.main], p.after.files[p.after.main]
	if bytes.Equal(old, data) {
		return nil
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.replaceFile(agent.Path, old, data); err != nil {
		return err
	}
	s.history.keep(p.before)
	s.Log.Info("agent edited in the studio", "agent", agent.ID)
	return s.Agents.Reload(agent.Path)
}

// edited returns the main file after the edits.
func (s *studio) edited(now *snapshot, edits []edit) ([]byte, error) {
	file, err := rewrite.Open(now.main, now.files[now.main])
	if err != nil {
		return nil, refused("the file must be mended under Source first: %v", err)
	}
	secrets := s.vaults.of(now.agent.ID)
	if slices.ContainsFunc(edits, func(e edit) bool { return mark.Match(e.Value) }) {
		s.maskOf(now) // a client that gives no numbering may not have asked this run for the marks
	}
	if err := apply(file, edits, secrets); err != nil {
		return nil, refused("%s", s.maskOf(now).hide(err.Error()))
	}
	return file.Bytes()
}

func apply(file *rewrite.File, edits []edit, secrets *vault) error {
	changes := make([]rewrite.Change, len(edits))
	for i, e := range edits {
		changes[i].Path = e.Path
		if e.Value == nil {
			continue
		}
		value, err := document.ParseJSON(e.Value)
		if err != nil {
			return err
		}
		changes[i].Value, err = secrets.restore(value)
		if err != nil {
			return err
		}
	}
	// Each of a node's assignments may read what an earlier one stored.
	return file.SetAll(changes, catalog.CommonFields.Keys(catalog.Assignments)...)
}
