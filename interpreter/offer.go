package interpreter

import (
	"cmp"
	"slices"
	"strings"

	"github.com/callflow/callflow/internal/core/graph"
	"github.com/callflow/callflow/internal/core/schema"
	"github.com/callflow/callflow/nodes"
)

// maxRounds is how often the model may call tools at one node in one turn.
const maxRounds = 8

// An offer is an edge or a tool that the model may pick now.
type offer struct {
	nodes.Function
	edge *graph.Edge
	tool *graph.Tool
}

// offers returns the tools, prompt edges and global nodes on offer, each under
// a name of its own. Past the limit on rounds there are none, so the model must speak.
func (s *Session) offers() []offer {
	if s.state.Place.Visit.Rounds >= maxRounds {
		return nil
	}
	offers := s.toolOffers()
	if s.mayLeave() {
		for _, edge := range slices.Concat(s.node.Edges, s.backEdges(), s.openGlobals()) {
			if edge.Test == nil {
				offers = append(offers, s.edgeOffer(edge))
			}
		}
	}
	return named(offers)
}

var noneFunction = nodes.Function{
	Name: "none", Description: "None of the other functions applies.", Parameters: schema.None, Kind: nodes.FunctionNone,
}

func (s *Session) toolOffers() (offers []offer) {
	for _, tool := range s.node.Tools {
		if !s.state.Retrieve || tool.Kind() != nodes.ToolKnowledgeBase {
			offers = append(offers, s.toolOffer(tool))
		}
	}
	if !s.node.Talks() {
		return offers
	}
	for _, extra := range s.state.Offered {
		if slices.ContainsFunc(s.node.Tools, func(tool *graph.Tool) bool { return tool.Name == extra.Name }) {
			continue
		}
		offered := s.toolOffer(&graph.Tool{Type: graph.ToolType(extra.Kind), Name: extra.Name, SpeakAfter: true})
		offered.Description = s.state.Vars.Redact(extra.Description)
		if len(extra.Parameters) > 0 {
			offered.Parameters = extra.Parameters
		}
		offers = append(offers, offered)
	}
	return offers
}

func (s *Session) toolOffer(tool *graph.Tool) offer {
	function := nodes.Function{
		Name: tool.Name, Description: tool.Description.Render(s.state.Vars.Shown), Parameters: s.schemaOf(tool),
		Kind: nodes.FunctionTool, Tool: tool.Name,
	}
	if function.Parameters == nil {
		function.Parameters = schema.None
	}
	if tool.Kind() == nodes.ToolExtract {
		function.Kind = nodes.FunctionExtract
	}
	return offer{Function: function, tool: tool}
}

func (s *Session) edgeOffer(edge *graph.Edge) offer {
	function := nodes.Function{
		Description: edge.Prompt.Render(s.state.Vars.Shown), Parameters: schema.None, Kind: nodes.FunctionEdge, Edge: edge.ID, To: edge.To,
	}
	if edge.Kind == graph.EdgeBack {
		origins := s.state.Place.Origins
		function.Name = "go_back"
		function.Kind = nodes.FunctionBack
		function.To = origins[len(origins)-1].From
		return offer{Function: function, edge: edge}
	}
	function.Name = "transition_to_" + cmp.Or(strings.Trim(plainName(edge.Target.Name), "_"), edge.To)
	if edge.Kind == graph.EdgeGlobal {
		function.Kind = nodes.FunctionGlobal
	}
	if edge.Parameters != nil {
		function.Parameters = edge.Parameters.Render(s.state.Vars.Shown).JSON()
	}
	return offer{Function: function, edge: edge}
}
