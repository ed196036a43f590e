package diff

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/verify/analysis"
)

func TestASecretIsSaidToChangeAndNotShown(t *testing.T) {
	const random = "Zx81kq0Pm3vB7nT5yLw2"
	tool := func(fields string) string {
		return `nodes: [{id: a, prompt: Help., tools: [{name: t, ` + fields + `}]}]`
	}
	for name, source := range map[string]string{
		"a header":                   tool(`url: "https://x.test", headers: {X-Api-Key: SECRET}`),
		"a scheme in any header":     tool(`url: "https://x.test", headers: {X-Pass: Bearer SECRET}`),
		"beside a variable":          tool(`url: "https://x.test", headers: {Authorization: "SECRET:{{user}}"}`),
		"random text in a header":    tool(`url: "https://x.test", headers: {X-Shop: SECRET` + random + `}`),
		"a query parameter":          tool(`url: "https://x.test", query_params: {key: SECRET}`),
		"a URL's query":              tool(`url: "https://x.test/a?b=1&access_token=SECRET#c"`),
		"a URL's password":           tool(`url: "https://ada:SECRET@x.test"`),
		"a URL's lone login":         tool(`url: "https://SECRET@x.test"`),
		"a URL's path":               tool(`url: "https://x.test/hook/SECRET` + random + `/run"`),
		"a URL from a variable":      tool(`url: "{{base}}/run?sig=SECRET"`),
		"a constant":                 tool(`url: "https://x.test", parameters: {properties: {api_key: {const: SECRET}}}`),
		"a calendar's key":           tool(`type: book_appointment_cal, cal_api_key: SECRET`),
		"a SIP header":               tool(`type: transfer_call, transfer_destination: "+15550100", custom_sip_headers: {X-Auth: SECRET}`),
		"code":                       tool(`type: code, code: "const apiKey = 'SECRET'; return 1"`),
		"an unused server":           `{mcps: [{id: m, url: "https://x.test", headers: {Cookie: SECRET}}], nodes: [{id: a, say: Hi}]}`,
		"a default":                  `{default_dynamic_variables: {api_token: SECRET}, nodes: [{id: a, say: Hi}]}`,
		"the agent's webhook":        `{agent: {webhook_url: "https://x.test?token=SECRET"}, nodes: [{id: a, say: Hi}]}`,
		"the condition of dead edge": `nodes: [{id: a, say: Hi, always: a, edges: [{when: 'password == "SECRET"', to: a}]}]`,
	} {
		t.Run(name, func(t *testing.T) {
			compare := func(oldSource, newSource string) *Report {
				report, err := Compare(t.Context(), parse(t, "a.yaml", oldSource), parse(t, "b.yaml", newSource), analysis.Options{})
				testkit.Must(t, err)
				asJSON, err := json.Marshal(report)
				testkit.Must(t, err)
				if all := string(asJSON) + report.Text(false) + report.Markdown(); strings.Contains(all, "sesame") {
					t.Errorf("the secret is shown:\n%s", all)
				}
				return report
			}
			before, after := strings.ReplaceAll(source, "SECRET", "oldsesame"), strings.ReplaceAll(source, "SECRET", "newsesame")
			report := compare(before, after)
			if len(report.Changes) != 1 || !report.Changes[0].Secret {
				t.Errorf("got %+v", report.Changes)
			}
			testkit.Contains(t, report.Text(false), "a secret changed")
			const other = "nodes: [{id: z, type: end}]"
			compare(other, after)
			compare(before, other)
		})
	}
}

func TestWhatIsNoSecretIsShown(t *testing.T) {
	for _, text := range []string{
		"https://x.test/api/confirmPaymentArrangement?order={{id}}&token={{api_token}}",
		"https://x.test/process-payment-and-send-receipt-v2",
	} {
		before := parse(t, "a.yaml", `nodes: [{id: a, prompt: Hi, tools: [{name: t, url: "https://x.test"}]}]`)
		after := parse(t, "b.yaml", `nodes: [{id: a, prompt: Hi, tools: [{name: t, url: "`+text+`"}]}]`)
		change := changesBetween(t, before, after)[0]
		testkit.Equal(t, change.New.Text, text)
		testkit.Equal(t, change.Secret, false)
	}
}

func TestAShortSecretAndOneThatIsQuotedElsewhere(t *testing.T) {
	const source = `nodes: [{id: a, prompt: PROMPT, tools: [{name: t, url: "https://x.test?key=SHORT", headers: {Authorization: Bearer SHORT, X-Api-Key: sesame}}]}]`
	before := parse(t, "a.yaml", strings.NewReplacer("PROMPT", "Ask basic questions.", "SHORT", "q1").Replace(source))
	after := parse(t, "b.yaml", strings.NewReplacer("PROMPT", "Use sesame.", "SHORT", "q2").Replace(source))
	testkit.Equal(t, brief(changesBetween(t, before, after)), []string{
		`a prompt: "Ask basic questions." -> "Use ***."`,
		`a tools[t].url: "https://x.test?key=***" -> "https://x.test?key=***"`,
		`a tools[t].headers.Authorization: "Bearer ***" -> "Bearer ***"`,
	})
}
