package browsertest

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/llmtest"
)

const paybackFlow = "../testdata/payback.yaml"

func TestScenariosAndEvalsInChromium(t *testing.T) {
	b := newBrowser(t)
	t.Run("scenarios", func(t *testing.T) { testScenarios(b, b.serve(testkit.NewFolder(t, paybackFlow), withKey)) })
	t.Run("evals", func(t *testing.T) { testEvals(b, t) })
}

func (p *page) changePayback(pairs ...string) {
	p.Write("payback.yaml", strings.NewReplacer(pairs...).Replace(p.Read("payback.yaml")))
}

func testScenarios(b browser, p *page) {
	p.click("Tests")
	p.see("0 of 4 edges covered")
	p.click("Generate the missing ones")
	p.see("Wrote 3 scenarios.")
	p.see("4 of 4 edges covered")

	p.changePayback("at nine", "at ten", "did not work", "failed", "next: paid", "next: thanks", "id: paid", "id: thanks")
	p.see("3 failed")
	p.see("0 of 4 edges covered")
	p.see("It expects the call at thanks, in place of paid.")
	p.click("Accept")
	p.see("2 failed")
	p.click("Accept all 2")
	p.save("Accept all")
	p.see("4 of 4 edges covered")

	p.changePayback("name: Welcome\n    prompt: Say", "name: Welcome\n    prompt: To {{guest}} say")
	p.click("Accept all 3")
	p.see("and 2 more with the same change")
	p.save("Accept all")
	p.see("0 failed")

	p.click("welcome-to-hours")
	p.click("Rename")
	p.fill("Name", "Opening hours")
	p.save("Rename")
	p.see("opening-hours")
	testkit.Contains(p.T, p.Read("payback-tests/opening-hours.golden"), "at ten")

	p.changePayback("{id: hours, type: end, say: We open at ten.}", "{id: hours, type: function, tool_id: refund, arguments: {}, next: thanks}")
	p.see("It can't be accepted")
	p.click("Take over as a test call")
	p.click("Continue")
	p.see("Call ended")
	p.click("Save as scenario")
	p.click("In place of the old one")
	p.save("Save")
	p.see("Saved payback-tests/opening-hours.scenario.yaml")
	test := exec.Command(b.program, "test", "--min-cover", "100", p.Path)
	if output, err := test.CombinedOutput(); err != nil {
		p.T.Errorf("%v: %s", err, output)
	}

	p.click("Tests")
	p.click("Delete")
	p.save("Delete")
	p.see("2 passed")
	p.click("Evals")
	p.see("This server has no model")
}

func testEvals(b browser, t *testing.T) {
	obey := llmtest.Obedient()
	model := llmtest.Func(t, func(request llmtest.Request) llmtest.Reply {
		if strings.Contains(string(request.Body), "dawdle") {
			return llmtest.Reply{Text: "Well now", Wait: make(chan struct{})}
		}
		return obey(request)
	})
	t.Setenv("OPENAI_BASE_URL", model.URL)
	p := b.serve(testkit.NewFolder(t, paybackFlow), withKey, "--model", "stand-in")
	create := func(name, caller, judge string) {
		p.click("New eval")
		p.fill("Name", name)
		p.fill("Caller", caller)
		p.fill("What must be true of the call", judge)
		p.save("Create")
	}
	p.click("Tests")
	p.click("Evals")
	create("hours", `Open with "I have another question".`, "The agent says \"nine\"\nThe agent says \"sorry\"")
	p.choose("Runs", "3 times each")
	p.click("Run all")
	p.see("0 of 3 runs passed")
	p.click("Run 2: failed")
	p.until(`seen(".verdict > svg").map((icon) => icon.ariaLabel).join() === "passed,failed"`)
	p.until(`seen("blockquote")[0].textContent.includes("We open at nine.") && document.querySelector(".current")?.dataset.id === "hours"`)
	p.click("Save as scenario")
	p.see("Saved hours-run-2.scenario.yaml")
	p.click("Back to the list")

	create("slow", "You dawdle.", "The agent waits")
	p.click("Run slow")
	p.click("Stop")
	p.see("Stopped.")
	p.see("0 of 3 runs passed")
}
