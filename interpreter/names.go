package interpreter

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/callflow/callflow/nodes"
)

const maxFunctionName = 64

var notInFunctionName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// plainName keeps of a name what model providers accept.
func plainName(name string) string {
	if strings.ContainsFunc(name, isNotPlain) {
		name = notInFunctionName.ReplaceAllString(name, "_")
	}
	return name[:min(len(name), maxFunctionName)]
}

func isNotPlain(r rune) bool {
	return r > unicode.MaxASCII || r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// functionName is plainName for a name that must say something.
func functionName(name string) string {
	if plain := plainName(name); strings.Trim(plain, "_") != "" {
		return plain
	}
	return "tool"
}

// functionNames gives each function in one request a name of its own, in the history too.
type functionNames struct {
	taken  map[string]bool
	byTool map[string]string
}

func namesOf(offers []offer) functionNames {
	names := functionNames{map[string]bool{noneFunction.Name: true}, map[string]string{}}
	for _, offered := range offers {
		names.taken[offered.Name] = true
		if offered.Tool != "" {
			names.byTool[offered.Tool] = offered.Name
		}
	}
	return names
}

// claim returns the free name that is nearest to the wanted one.
func (n functionNames) claim(wanted string) string {
	base := functionName(wanted)
	name := base
	for count := 2; n.taken[name]; count++ {
		suffix := "_" + strconv.Itoa(count)
		name = base[:min(len(base), maxFunctionName-len(suffix))] + suffix
	}
	n.taken[name] = true
	return name
}

// ofTool returns what a tool is called, whether or not it is still on offer.
func (n functionNames) ofTool(tool string) string {
	if n.byTool[tool] == "" {
		n.byTool[tool] = n.claim(tool)
	}
	return n.byTool[tool]
}

// named makes the offers' names plain and distinct. A tool whose name is plain keeps it.
// Any other is told its own name, by which the prompts know it.
func named(offers []offer) []offer {
	names := namesOf(nil)
	isPlain := func(o *offer) bool { return o.Tool != "" && o.Tool == functionName(o.Tool) }
	for _, plainFirst := range [...]bool{true, false} {
		for i := range offers {
			if offered := &offers[i]; isPlain(offered) == plainFirst {
				offered.rename(names.claim(offered.Name))
			}
		}
	}
	return offers
}

func (o *offer) rename(name string) {
	if o.Kind == nodes.FunctionTool && !strings.EqualFold(name, strings.ReplaceAll(o.Tool, " ", "_")) {
		o.Description = strings.TrimSpace("This is the tool " + o.Tool + ". " + o.Description)
	}
	o.Name = name
}
