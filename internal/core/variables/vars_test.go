package variables_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/core/template"
	"github.com/callflow/callflow/internal/core/variables"
)

// system sets the one variable a.
type system struct{}

func (system) Lookup(name string) (string, bool) {
	if name == "a" {
		return "system", true
	}
	return "", false
}

func newVars(declared variables.Declared, host map[string]string) *variables.Vars {
	vars := &variables.Vars{Host: host}
	vars.Bind(&declared, system{})
	return vars
}

func TestOrderOfValues(t *testing.T) {
	expect := func(vars *variables.Vars, want string) {
		t.Helper()
		if got, set := vars.Lookup("a"); got != want || !set {
			t.Errorf("a is %q (set: %v), want %q", got, set, want)
		}
	}
	defaults := variables.Declared{Defaults: map[string]string{"a": "default", "b": ""}}
	expect(newVars(variables.Declared{}, nil), "system")
	expect(newVars(defaults, nil), "default")
	vars := newVars(defaults, map[string]string{"a": ""})
	expect(vars, "")
	vars.Collect("a", &variables.Value{Text: "collected"})
	expect(vars, "collected")
	vars.Collect("a", nil)
	expect(vars, "")
	vars.Override("a", "override")
	vars.Collect("a", &variables.Value{Text: "collected"})
	expect(vars, "override")
	if got := vars.Names(); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("the names are %q", got)
	}
}

func TestSecretNames(t *testing.T) {
	vars := newVars(variables.Declared{SecretNames: []string{"tenant"}}, nil)
	for _, name := range []string{"mcp_token", "accessToken", "API_KEY", "apikey", "x-api-key", "client_secret", "Password", "tenant"} {
		if !vars.Secret(name) {
			t.Errorf("%s is not secret", name)
		}
	}
	for _, name := range []string{"tokens_used", "secretary", "key", "passenger", "monkey"} {
		if vars.Secret(name) {
			t.Errorf("%s is secret", name)
		}
	}
}

func TestRedact(t *testing.T) {
	vars := newVars(variables.Declared{Credentials: []string{"Bearer in-the-file"}}, map[string]string{"token": `a b/"c"`, "pin_secret": "123"})
	vars.Collect("session_token", &variables.Value{Text: "old-value"})
	vars.Collect("session_token", &variables.Value{Text: "new-value"})
	for text, want := range map[string]string{
		`got a b/"c".`:               "got ***.",
		`?t=a+b%2F%22c%22`:           "?t=***",
		`{"t":"a b\/\"c\""}`:         `{"t":"***"}`,
		"in-the-file is not allowed": "*** is not allowed",
		"old-value, new-value":       "***, ***",
		`order 1234, pin "123"`:      `order 1234, pin "***"`,
	} {
		if got := vars.Redact(text); got != want {
			t.Errorf("%s shows as %s, want %s", text, got, want)
		}
	}
	if shown, _ := vars.Shown("pin_secret"); shown != variables.Mask {
		t.Errorf("a short secret shows as %q", shown)
	}
}

func TestURL(t *testing.T) {
	vars := newVars(variables.Declared{Defaults: map[string]string{"base": "https://api.example.com/v1", "region": "eu", "odd": "a@b"}}, nil)
	vars.Collect("said", &variables.Value{Text: "a/b?c=d&e #f"})
	vars.Collect("up", &variables.Value{Text: ".."})
	for source, want := range map[string]string{
		"{{base}}/orders/{{said}}":                  "https://api.example.com/v1/orders/a%2Fb%3Fc=d&e%20%23f",
		"https://{{region}}.example.com?q={{said}}": "https://eu.example.com?q=a%2Fb%3Fc%3Dd%26e+%23f",
		"https://{{said}}.example.com":              "cannot choose the URL's host",
		"https://example.com{{said}}":               "cannot choose the URL's host",
		"https://{{a}}.example.com":                 "cannot choose the URL's host",
		"{{said}}":                                  "cannot choose the URL's host",
		"https://{{odd}}.example.com":               "part of a host name",
		"https://example.com/a/{{up}}/b":            ". or .. segment",
		"https://example.com/{{unset}}":             `"unset" in the URL is not set`,
	} {
		got, err := vars.URL(template.New(source))
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%s gives %q and %v, want %s", source, got, err, want)
		}
	}
}

func TestAPatientIsNoPersonalAccessToken(t *testing.T) {
	for name, want := range map[string]bool{"X-PAT": true, "githubPat": true, "pat_id": false, "patName": false, "compat": false} {
		if got := variables.Authenticates(name); got != want {
			t.Errorf("Authenticates(%q) is %t, want %t", name, got, want)
		}
	}
}
