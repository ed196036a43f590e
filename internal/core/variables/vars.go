// Package variables holds the variables and secrets of one call.
package variables

import (
	"maps"
	"slices"

	"github.com/callflow/callflow/internal/core/condition"
	"github.com/callflow/callflow/internal/core/template"
)

// Declared is what a flow says about variables before any call starts.
type Declared struct {
	Defaults map[string]string
	// Fixed names the defaults that no host value replaces.
	Fixed []string
	// SecretNames are secret although their names may not say so.
	SecretNames []string
	// NotSecret are not secret by their names alone.
	NotSecret []string
	// Language and Zone are those of the agent.
	Language, Zone string
	// Credentials are secret values written into the flow itself.
	Credentials []string
}

// A Value was collected during the call.
type Value struct {
	Text string `json:"text"`
	// Tool identifies the tool whose result gave it; it is empty for the model.
	Tool string `json:"tool,omitempty"`
}

// Vars are the variables of one call. From lowest to highest, a name takes its
// value from System, the flow's defaults, Host, Collected and Overrides.
type Vars struct {
	Host      map[string]string `json:"host,omitempty"`
	Collected map[string]Value  `json:"collected,omitempty"`
	Overrides map[string]string `json:"overrides,omitempty"`
	// Marked are the names that the host has marked as secret, and those that were set from a secret.
	Marked []string `json:"marked,omitempty"`
	// Retired are values that secret variables held earlier in the call.
	Retired []string `json:"retired,omitempty"`

	declared *Declared
	system   condition.Scope
	masker   *masker // built on first use
}

// Bind connects the variables to their flow and to the system variables.
func (v *Vars) Bind(declared *Declared, system condition.Scope) {
	v.declared = declared
	v.system = system
	v.masker = nil
	for _, name := range declared.Fixed {
		v.drop(v.Host, name)
		v.drop(v.Overrides, name)
	}
}

func (v *Vars) drop(layer map[string]string, name string) {
	if old, set := layer[name]; set {
		v.retire(name, old)
		delete(layer, name)
	}
}

// Lookup returns the real value of a variable, or of a placeholder with a path or filters.
func (v *Vars) Lookup(name string) (string, bool) {
	if value, set := v.named(name); set || template.IsPlain(name) {
		return value, set
	}
	return template.Resolve(name, v.named, v.locale())
}

// ZoneName returns the zone in which the call tells the time.
func (v *Vars) ZoneName() string {
	if chosen, _ := v.named("system_timezone"); Zone(chosen) != nil {
		return chosen
	}
	return v.declared.Zone
}

func (v *Vars) locale() template.Locale {
	return template.Locale{Language: v.declared.Language, Zone: Zone(v.ZoneName())}
}

func (v *Vars) named(name string) (string, bool) {
	if value, set := v.Overrides[name]; set {
		return value, true
	}
	if value, set := v.Collected[name]; set {
		return value.Text, true
	}
	if value, set := v.Host[name]; set {
		return value, true
	}
	if value, set := v.declared.Defaults[name]; set {
		return value, true
	}
	return v.system.Lookup(name)
}

// URL renders a URL. Only the flow's defaults and the host's values may form its host.
func (v *Vars) URL(address *template.Template) (string, error) {
	return address.URL(v.Lookup, v.trusted)
}

// trusted reports whether the flow's author or the host gave the variable its
// value, and not a caller, a model or a tool.
func (v *Vars) trusted(placeholder string) bool {
	name := v.behind(placeholder)
	_, overridden := v.Overrides[name]
	_, collected := v.Collected[name]
	_, given := v.Host[name]
	_, declared := v.declared.Defaults[name]
	return overridden || !collected && (given || declared)
}

// behind returns the variable that a placeholder reads.
func (v *Vars) behind(placeholder string) string {
	if _, set := v.named(placeholder); set || template.IsPlain(placeholder) {
		return placeholder
	}
	reference := template.ParseReference(placeholder)
	if _, set := v.named(reference.Name); set {
		return reference.Name
	}
	return reference.Root
}

// Collect stores a value that the call has found; nil drops it.
func (v *Vars) Collect(name string, value *Value) {
	v.retire(name, v.Collected[name].Text)
	if value == nil {
		delete(v.Collected, name)
		return
	}
	if v.Collected == nil {
		v.Collected = map[string]Value{}
	}
	v.Collected[name] = *value
}

// Override stores a value from the host that beats all others, unless the name is fixed.
func (v *Vars) Override(name, value string) {
	if slices.Contains(v.declared.Fixed, name) {
		return
	}
	v.retire(name, v.Overrides[name])
	if v.Overrides == nil {
		v.Overrides = map[string]string{}
	}
	v.Overrides[name] = value
}

// Names returns the sorted names of all variables but the system's.
func (v *Vars) Names() []string {
	names := slices.Collect(maps.Keys(v.Collected))
	for _, layer := range []map[string]string{v.declared.Defaults, v.Host, v.Overrides} {
		names = slices.AppendSeq(names, maps.Keys(layer))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
