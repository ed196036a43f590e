package calltest

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/callflow/callflow/internal/testkit"
)

// keepMicrophone lets the test mute the microphone once the agent has understood it.
const keepMicrophone = `{
	const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
	navigator.mediaDevices.getUserMedia = async (wanted) => {
		const stream = await open(wanted);
		window.microphone = stream.getAudioTracks()[0];
		return stream;
	};
} ""`

// browser calls from the page in Chromium, whose microphone repeats one phrase.
func (s *stack) browser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		testkit.Missing(t, "chromium on PATH")
	}
	s.forgetRecords(t)
	microphone := filepath.Join(t.TempDir(), "microphone.wav")
	pause := make([]byte, 6*bytesPerSecond)
	testkit.Must(t, os.WriteFile(microphone, wav(slices.Concat(pause, s.speech[askPerson], pause)), 0o644))

	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.WindowSize(1000, 760), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("use-file-for-fake-audio-capture", microphone))
	for _, flag := range []string{
		"use-fake-device-for-media-stream", "use-fake-ui-for-media-stream", "disable-gpu", "disable-quic",
		"no-first-run", "disable-background-networking", "disable-component-update", "disable-sync",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	defer stopAllocator()
	ctx, stop := chromedp.NewContext(ctx)
	defer stop()

	evaluate := func(script string) string {
		value, err := chromedp.Run(ctx, chromedp.Evaluate[string](script))
		testkit.Must(t, err)
		return value
	}
	defer func() { t.Log("the page says:\n" + evaluate("transcript.innerText")) }()
	see := func(text string) {
		t.Helper()
		eventually(t, "the page says "+text, func() bool {
			return evaluate(fmt.Sprintf("String(transcript.innerText.includes(%q))", text)) == "true"
		})
	}
	click := func(selector string) {
		t.Helper()
		at, err := chromedp.Run(ctx, chromedp.Evaluate[[2]float64](fmt.Sprintf(
			"(({x, y}) => [x + 9, y + 9])(document.querySelector(%q).getBoundingClientRect())", selector)))
		testkit.Must(t, err)
		testkit.Must(t, chromedp.Do(ctx, chromedp.MouseClickXY(at[0], at[1])))
	}

	testkit.Must(t, chromedp.Do(ctx, chromedp.Navigate("http://"+s.page)))
	evaluate(`agent.value = "front-desk"`)
	evaluate(keepMicrophone)
	click("#call")
	see("to a person")
	evaluate(`String(microphone.enabled = false)`)
	see("Ringing +14155550123")
	click("#decline")
	see("Press 1 to try again")
	click(`#keypad [value="2"]`)
	see("Goodbye.")
	see("Call ended")
	testkit.Contains(t, s.transcript(t, "ended: agent_hangup"), "person", "enter nobody")
}

func wav(samples []byte) []byte {
	size := uint32(len(samples))
	var file bytes.Buffer
	for _, field := range []any{
		[]byte("RIFF"), 36 + size, []byte("WAVEfmt "), uint32(16),
		[]uint16{1, 1}, // PCM, mono
		[]uint32{bytesPerSecond / 2, bytesPerSecond},
		[]uint16{2, 16}, // bytes and bits in a sample
		[]byte("data"), size, samples,
	} {
		_ = binary.Write(&file, binary.LittleEndian, field)
	}
	return file.Bytes()
}
