package graph

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"
)

// AgentID is an export's agent_id, or else the id that a server gives the flow's file.
func (g *Graph) AgentID() string {
	name := stem(g.File)
	if directory := filepath.Base(filepath.Dir(g.File)); name == "flow" && strings.Trim(directory, `./\`) != "" {
		name = directory
	}
	return cmp.Or(g.Agent.Get("agent_id").String(), name, "flow")
}

// AgentVersion is an export's version, or 0.
func (g *Graph) AgentVersion() int {
	version, _ := strconv.Atoi(g.Agent.Get("version").String())
	return version
}

// Beside returns where a flow's file may have a neighbour of this name: in its folder, and
// for NAME/flow.yaml beside that folder too. A name that leads elsewhere has no place.
func Beside(file, name string) (paths []string) {
	if !filepath.IsLocal(name) {
		return nil
	}
	paths = append(paths, filepath.Join(filepath.Dir(file), name))
	if stem(file) == "flow" {
		paths = append(paths, filepath.Join(filepath.Dir(file), "..", name))
	}
	return paths
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }
