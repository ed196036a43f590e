package main

import (
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/callflow/callflow/internal/testkit/llmtest"
)

func init() {
	// "tablemodel FILE" starts a model that answers by the first line of FILE whose two
	// texts are in the last thing said to it: TEXT | TEXT | REPLY. The reply is words,
	// "call FUNCTION ARGUMENTS" or "fail". "requests N" demands the count of its requests.
	requests := func(ts *testscript.TestScript) *atomic.Int64 { return ts.Value("requests").(*atomic.Int64) }
	scriptSetups = append(scriptSetups, func(env *testscript.Env) error {
		env.Values["requests"] = new(atomic.Int64)
		return nil
	})
	scriptCommands["tablemodel"] = func(ts *testscript.TestScript, _ bool, args []string) {
		table, err := os.ReadFile(ts.MkAbs(args[0]))
		ts.Check(err)
		count := requests(ts)
		count.Store(0)
		server := llmtest.Start(func(request llmtest.Request) llmtest.Reply {
			count.Add(1)
			return replyByTable(string(table), request)
		})
		ts.Defer(server.Close)
		ts.Setenv("OPENAI_BASE_URL", server.URL)
	}
	scriptCommands["requests"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if got := strconv.FormatInt(requests(ts).Load(), 10); got != args[0] {
			ts.Fatalf("the model had %s requests, want %s", got, args[0])
		}
	}
}

// manualModel is the table for the manual's examples. As an agent, it goes by the word "money".
const manualModel = `near miss | a refund | Keep the money, I only need a receipt.
near miss | to cancel | Whatever you do, keep my order going.
fit each | a refund | It came broken, so I'd like my money back.
fit each | to cancel | Please don't send it after all.
money | money | call refund {}
send it | after all | call cancel {}`

func replyByTable(table string, request llmtest.Request) llmtest.Reply {
	// The end of a request for words says what they are for.
	sections := strings.Split(request.LastUser(), "Your words must ")
	said := sections[len(sections)-1]
	for row := range strings.Lines(table) {
		cells := strings.Split(strings.TrimSpace(row), " | ")
		if !strings.Contains(said, cells[0]) || !strings.Contains(said, cells[1]) {
			continue
		}
		switch fields := strings.SplitN(cells[2], " ", 3); {
		case fields[0] == "fail":
			return llmtest.Reply{Status: http.StatusUnauthorized, Text: "no credit"}
		case fields[0] != "call":
			return llmtest.Say(cells[2])
		case request.Function(fields[1]) != "":
			return llmtest.Call(request.Function(fields[1]), fields[2])
		}
	}
	return llmtest.Say("")
}
