package browsertest

import (
	"testing"

	"github.com/callflow/callflow/internal/testkit"
)

func testPhoneFields(b browser, t *testing.T) {
	flows := testkit.NewFolder(t)
	flows.Write("pin.yaml", `start_node_id: ask
nodes:
  - id: ask
    say: Your PIN?
    compute:
      left: 3 - tries # for the next line
      tries: (tries ?? 0) + 1
    always: pick
  - {id: pick, type: extract_dynamic_variables, variables: [{name: slot}], next: bye}
  - {id: bye, type: end}
`)
	p := b.serve(flows, withKey)
	p.click("ask")
	p.click("Move computed variable 2 up")
	p.click("Add set variable")
	p.fill("Name of set variable 1", "tier")
	p.fill("Value of set variable 1", "gold")
	p.click("Collect key presses")
	p.fill("Into the variable", "pin")
	p.fill("Digits", "4")
	p.click("Secret")
	p.click("Wait until heard")
	p.choose("On silence", "bye")
	p.choose("On voicemail", "bye")
	p.save("Save")
	for _, shown := range []string{"Sets tries, left, tier", "Keys into pin", "Waits until heard", "on silence", "on voicemail"} {
		p.until(`document.querySelector(".canvas").textContent.includes(%s)`, shown)
	}

	p.click("pick")
	p.choose("Type of variable 1", "enum")
	p.fill("Choices of variable 1", "{{slots}}")
	p.save("Save")
	p.click("Global settings")
	p.click("Secrets")
	p.fill("Secret variables", "ssn, dob")
	p.fill("Not secret", "token_number")
	p.save("Save")
	testkit.Equal(t, p.Read("pin.yaml"), `start_node_id: ask
nodes:
  - id: ask
    say: Your PIN?
    compute:
      tries: (tries ?? 0) + 1
      left: 3 - tries # for the next line
    always: pick
    set:
      tier: gold
    collect:
      into: pin
      digits: 4
      secret: true
    wait_until_heard: true
    on_silence: bye
    on_voicemail: bye
  - {id: pick, type: extract_dynamic_variables, variables: [{name: slot, type: enum, choices: "{{slots}}"}], next: bye}
  - {id: bye, type: end}
secrets:
  - ssn
  - dob
not_secret:
  - token_number
`)
}
