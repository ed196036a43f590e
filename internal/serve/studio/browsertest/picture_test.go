package browsertest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/demoserver"
	"github.com/callflow/callflow/internal/testkit/llmtest"
	"github.com/callflow/callflow/internal/testkit/voicetest"
)

var picture = flag.String("picture", "", "hold calls for a few minutes, and write the picture of the docs to this `FILE`")

// callers has what each kind of caller says, and how many of them there are.
var callers = map[string]int{
	"My order number is A1234":                            96,
	"My order number is B2345|Thanks":                     64,
	"My order number is D4567|Thanks":                     58,
	"My order number is C3456":                            14,
	"My order number is Z9|The order number is D4567|Yes": 31,
	"My order number is Z9|This caller gives up":          12,
	"My order number is Z9":                               19,
	"I ask for a person":                                  17,
	"":                                                    9,
}

// TestPicture holds calls to the order-status example on a real server. The callers and the model are
// scripted, and take their time, so that the calls have lengths and waits to show.
func TestPicture(t *testing.T) {
	if *picture == "" {
		t.Skip("give -picture FILE to make the picture")
	}
	obedient := llmtest.Obedient()
	model := llmtest.Func(t, func(r llmtest.Request) llmtest.Reply {
		time.Sleep(200*time.Millisecond + rand.N(250*time.Millisecond))
		if rand.N(60) == 0 {
			time.Sleep(2 * time.Second)
		}
		return obedient(r)
	})
	t.Setenv("OPENAI_BASE_URL", model.URL)
	t.Setenv("OPENAI_API_KEY", "none")
	shop := httptest.NewServer(demoserver.Handler("shop-token"))
	t.Cleanup(shop.Close)
	p := newBrowser(t).serve(testkit.NewFolder(t, orderStatus), "/calls"+withKey,
		"--model", "scripted", "--allow-host", shop.Listener.Addr().String(), "--var", "mcp_url="+shop.URL, "--var", "mcp_token=shop-token")

	server, _, _ := strings.Cut(p.link, "/studio/")
	var held sync.WaitGroup
	total := 0
	for words, count := range callers {
		for range count {
			total++
			call := &voicetest.Call{
				Server: func() string { return server }, Key: editorKey, Agent: "order-status", Socket: true,
				ID: fmt.Sprint("call_", total), From: fmt.Sprintf("+1%d55501%02d", []int{415, 212, 312, 617}[total%4], total/4),
			}
			held.Go(func() { hold(t, call, strings.Split(strings.TrimSuffix("|"+words, "|"), "|")) })
		}
	}
	held.Wait()
	time.Sleep(30 * time.Second) // a caller who has hung up may reconnect for this long

	testkit.Must(t, chromedp.Do(p.ctx, chromedp.EmulateViewport(1600, 940), chromedp.Reload()))
	p.see(fmt.Sprint("of ", total))
	p.until(`!seen(".outcome.live").length && seen(".figure.hangups").length`)
	png, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(*picture, png, 0o666))
}

func hold(t *testing.T, call *voicetest.Call, turns []string) {
	defer call.HangUp()
	time.Sleep(rand.N(time.Minute))
	for _, words := range turns {
		reply, err := call.Say(t.Context(), words)
		if err != nil {
			t.Error(err)
		}
		if err != nil || reply.Ended {
			return
		}
		time.Sleep(6*time.Second + rand.N(10*time.Second))
	}
}
