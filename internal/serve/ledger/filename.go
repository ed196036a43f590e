package ledger

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/serve/agents"
	"github.com/callflow/callflow/internal/verify/record"
)

// The server names a record TIME-AGENT-CALL-NUMBER. Both ids may have dashes, and a long name is cut.
var serverName = regexp.MustCompile(`^\d{8}T\d{6}Z-(.+)-\d+$`)

// A recordFile is what tells whose record a file is.
type recordFile struct {
	stem string
	// subject is AGENT-CALL, and empty unless the server named the file.
	subject string
	// callID and flow are empty if the record cannot be read.
	callID, flow string
}

func describeFile(name string, r *record.Record) recordFile {
	file := recordFile{stem: strings.TrimSuffix(name, record.Suffix)}
	if parts := serverName.FindStringSubmatch(file.stem); parts != nil {
		file.subject = parts[1]
	}
	if r != nil {
		file.callID = r.Options.CallID
		file.flow = filepath.Base(graph.Of(r.Flow).File)
	}
	return file
}

// mayBeOf rules out what it can without opening the file.
func mayBeOf(agent, name string) bool {
	subject := describeFile(name, nil).subject
	return strings.HasSuffix(name, record.Suffix) && (subject == "" || strings.HasPrefix(subject, disk.SafeName(agent+"-")))
}

// id is the file's name unless the server wrote it, since all scenarios have one call id.
func (f recordFile) id() string {
	if f.subject == "" {
		return f.stem
	}
	return cmp.Or(f.callID, f.stem)
}

// isOf reports whether no served agent fits the file better than this one.
func (f recordFile) isOf(id string, served []*agents.Agent) bool {
	own := slices.IndexFunc(served, func(agent *agents.Agent) bool { return agent.ID == id })
	if own < 0 {
		return false
	}
	fit := f.fit(served[own])
	return fit > 0 && !slices.ContainsFunc(served, func(other *agents.Agent) bool { return f.fit(other) > fit })
}

// fit is 0 for an agent whose record this is not. Else the longer id fits better, and then the same flow file.
func (f recordFile) fit(agent *agents.Agent) int {
	name, base := disk.SafeName(agent.ID), filepath.Base(agent.Path)
	var fits bool
	switch named, exact := strings.CutSuffix(f.subject, disk.SafeName("-"+f.callID)); {
	case f.subject == "":
		// Many agents may be NAME/flow.yaml, and then only the record's own name tells.
		fits = f.flow == base && (strings.HasPrefix(base, agent.ID+".") || strings.Contains(f.stem, agent.ID))
	case exact && f.callID != "":
		fits = named == name
	default:
		fits = strings.HasPrefix(f.subject, name+"-")
	}
	switch {
	case !fits:
		return 0
	case f.flow == base:
		return 2*len(name) + 1
	default:
		return 2 * len(name)
	}
}
