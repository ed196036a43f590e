package calls

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/internal/serve/store"
)

// A tape takes the record of one leg, and holds what is not stored yet. Its journal's lock guards it.
//
// A record's first line has the whole flow, which thousands of calls share. So the
// files are stored once, under their hash, and the line is stored with that in their place.
type tape struct {
	journal *Journal
	leg     int
	// header and files are nil once they are stored.
	header, files []byte
	filesKey      string
	// steps are the later lines, from the offset start on. Those up to due may be written.
	steps      []byte
	start, due int
	// whole is the header and all the steps, if the journal branches.
	whole Branch
}

func (t *tape) end() int { return t.start + len(t.steps) }

// Write takes whole lines, as a recorder gives them.
func (t *tape) Write(lines []byte) (int, error) {
	t.journal.mu.Lock()
	defer t.journal.mu.Unlock()
	steps := lines
	if t.end() == 0 {
		t.start = bytes.IndexByte(lines, '\n') + 1
		t.takeHeader(lines[:t.start])
		steps = lines[t.start:]
	}
	t.steps = append(t.steps, steps...)
	if t.journal.branches {
		t.whole.steps = append(t.whole.steps, steps...)
	}
	return len(lines), nil
}

func (t *tape) takeHeader(line []byte) {
	files := gjson.GetBytes(line, "files")
	hash := sha256.Sum256([]byte(files.Raw))
	t.filesKey = "record-" + hex.EncodeToString(hash[:16])
	t.header = withFiles(line, []byte(`"`+t.filesKey+`"`))
	if !t.journal.keeper.storedFiles.Contains(t.filesKey) {
		t.files = []byte(files.Raw)
	}
	if t.journal.branches {
		t.whole = Branch{header: t.header, files: t.files, filesKey: t.filesKey, start: t.start}
	}
}

func withFiles(header, files []byte) []byte {
	old := gjson.GetBytes(header, "files")
	return slices.Concat(header[:old.Index], files, header[old.Index+len(old.Raw):])
}

// addTo puts what is due into a change, and returns how far that goes.
func (t *tape) addTo(change *store.CallChange) (upTo int) {
	if t.due <= t.start {
		return t.start
	}
	if t.header != nil {
		change.Parts = append(change.Parts, store.Part{Leg: t.leg, Data: t.header})
	}
	if t.files != nil {
		change.Flows[t.filesKey] = t.files
	}
	change.Parts = append(change.Parts, store.Part{Leg: t.leg, Start: t.start, Data: t.steps[:t.due-t.start]})
	return t.due
}

func (t *tape) noteStored(upTo int) {
	if upTo <= t.start {
		return
	}
	if t.files != nil {
		t.journal.keeper.storedFiles.Add(t.filesKey, struct{}{})
	}
	t.header, t.files = nil, nil
	t.steps = append([]byte(nil), t.steps[upTo-t.start:]...)
	t.start = upTo
}

// A Branch is the record of a leg up to some moment. Two callers with no id share
// a call until their words differ, and then the second one's goes on from a branch.
type Branch struct {
	header, files, steps []byte
	filesKey             string
	start                int
}

// AllowBranches must come before the first step.
func (j *Journal) AllowBranches() { j.branches = true }

// Branch returns the current leg's record as far as a checkpoint. It takes nil.
func (j *Journal) Branch(recorded int) Branch {
	if j == nil {
		return Branch{}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	branch := j.current().whole
	branch.steps = branch.steps[:min(max(recorded-branch.start, 0), len(branch.steps))]
	return branch
}

// Fork is Begin for a call that goes on from a branch of another's journal, which may be nil.
func (k *Keeper) Fork(opening Opening, from *Journal, branch Branch) *Journal {
	if from == nil {
		return nil
	}
	from.mu.Lock()
	original := from.dossier.Call
	from.mu.Unlock()
	opening.Variables, opening.Metadata = original.Variables, original.Metadata
	j := k.Begin(opening)
	if j == nil {
		return nil
	}
	j.dossier.Call.Started, j.dossier.Call.Type = original.Started, original.Type
	j.dossier.Call.Phone, j.dossier.Call.AccessToken = original.Phone, original.AccessToken
	j.dossier.Call.Collected = maps.Clone(original.Collected)
	j.branches = true
	branch.steps = slices.Clip(branch.steps)
	t := j.current()
	t.header, t.files = branch.header, branch.files
	t.filesKey, t.start = branch.filesKey, branch.start
	t.steps, t.whole = slices.Clone(branch.steps), branch
	return j
}

// partsOf returns a leg's header, without its files, and its steps.
func partsOf(parts []store.Part, leg int) (branch Branch) {
	for _, part := range parts {
		switch {
		case part.Leg != leg:
		case part.Start == 0:
			branch.header, branch.filesKey = part.Data, gjson.GetBytes(part.Data, "files").Str
		default:
			branch.start = cmp.Or(branch.start, part.Start)
			branch.steps = append(branch.steps, part.Data...)
		}
	}
	return branch
}

// recordOf returns a branch as the file that `callflow replay` reads.
func recordOf(ctx context.Context, db *store.Store, branch Branch) ([]byte, error) {
	files, err := db.Flow(ctx, branch.filesKey)
	if err != nil {
		return nil, err
	}
	return append(withFiles(branch.header, files), branch.steps...), nil
}
