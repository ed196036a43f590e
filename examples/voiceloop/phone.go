package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/interpreter"
)

const wordTime = 250 * time.Millisecond

// A phone plays the agent's speech, and knows how much of it was heard.
type phone struct {
	call    *interpreter.Call
	speaker io.Writer
	// queue holds single words, and what must wait until they have been said.
	queue []interpreter.Update
	// heard is all that was played since the caller last spoke or was reminded.
	heard string
}

func (p *phone) loop(ctx context.Context, turns <-chan string) (err error) {
	audio := time.NewTicker(wordTime)
	defer audio.Stop()
	for over := false; !over && (err == nil || errors.Is(err, interpreter.ErrEnded)); {
		select {
		case update, open := <-p.call.Updates():
			p.enqueue(update)
			over = !open
		case words, open := <-turns:
			over = !open
			if open {
				err = p.hear(ctx, words)
			}
		case <-audio.C:
			over, err = p.play(ctx)
		}
	}
	return err
}

func (p *phone) enqueue(update interpreter.Update) {
	switch update.Kind {
	case interpreter.UpdateText: // a real runtime gives Text and Speech to its synthesiser
		for word := range strings.FieldsSeq(update.Text) {
			p.queue = append(p.queue, interpreter.Update{Kind: update.Kind, Text: word + " "})
		}
	case interpreter.UpdateEvent:
		if update.Event.Kind == interpreter.EventSilence {
			p.heard = ""
		}
	default:
		p.queue = append(p.queue, update)
	}
}

func (p *phone) play(ctx context.Context) (over bool, err error) {
	if len(p.queue) == 0 {
		return false, nil
	}
	next := p.queue[0]
	p.queue = p.queue[1:]
	switch next.Kind {
	case interpreter.UpdateText:
		p.heard += next.Text
		fmt.Fprint(p.speaker, next.Text)
	case interpreter.UpdateListen:
		fmt.Fprintln(p.speaker, "[listening]")
		p.call.Quiet()
	case interpreter.UpdateAction:
		fmt.Fprintf(p.speaker, "[%s %s]\n", next.Action.Kind, next.Action.Arguments)
		err = p.call.Send(ctx, interpreter.Input{Kind: interpreter.InputTool, ID: next.ID})
	}
	return next.Kind == interpreter.UpdateEnd, err
}

// hear stops the audio, and tells the call what was heard and what was said.
// An action stays in the queue: it has started, so it is owed a result.
func (p *phone) hear(ctx context.Context, words string) error {
	var inputs []interpreter.Input
	if len(p.queue) > 0 {
		fmt.Fprintln(p.speaker, "[cut off]")
		inputs = append(inputs, interpreter.Input{Kind: interpreter.InputInterrupted, Text: p.heard})
	}
	p.queue = slices.DeleteFunc(p.queue, func(u interpreter.Update) bool { return u.Kind != interpreter.UpdateAction })
	p.heard = ""
	return p.call.Send(ctx, append(inputs, interpreter.Input{Kind: interpreter.InputUser, Text: words})...)
}
