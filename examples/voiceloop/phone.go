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
	// line is the ID of the last line that was played, and offset how many of its bytes.
	line, offset int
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
		for word := range strings.SplitAfterSeq(update.Text, " ") {
			if word != "" {
				p.queue = append(p.queue, interpreter.Update{Kind: update.Kind, ID: update.ID, Text: word})
			}
		}
	case interpreter.UpdateEvent: // nothing to play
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
		if p.line != next.ID {
			p.line, p.offset = next.ID, 0
		}
		p.offset += len(next.Text)
		fmt.Fprint(p.speaker, strings.TrimSpace(next.Text), " ")
	case interpreter.UpdateListen:
		fmt.Fprintln(p.speaker, "[listening]")
		p.call.Quiet()
	case interpreter.UpdateAction:
		fmt.Fprintf(p.speaker, "[%s %s]\n", next.Action.Kind, next.Action.Arguments)
		err = p.call.Send(ctx, interpreter.Input{Kind: interpreter.InputTool, ID: next.ID})
	}
	return next.Kind == interpreter.UpdateEnd, err
}

// hear stops the audio, and tells the call how far it got and what was said.
// An action stays in the queue, unless the call takes it back.
func (p *phone) hear(ctx context.Context, words string) error {
	var inputs []interpreter.Input
	cutOff := len(p.queue) > 0
	p.queue = slices.DeleteFunc(p.queue, func(u interpreter.Update) bool { return u.Kind != interpreter.UpdateAction })
	if cutOff {
		fmt.Fprintln(p.speaker, "[cut off]")
		cut := interpreter.Input{Kind: interpreter.InputInterrupted, ID: p.line, Offset: p.offset}
		for _, action := range p.queue {
			cut.Unstarted = append(cut.Unstarted, action.ID)
		}
		inputs = append(inputs, cut)
	}
	err := p.call.Send(ctx, append(inputs, interpreter.Input{Kind: interpreter.InputUser, Text: words})...)
	pending := p.call.Session().Pending()
	p.queue = slices.DeleteFunc(p.queue, func(action interpreter.Update) bool {
		return !slices.ContainsFunc(pending, func(effect interpreter.Effect) bool { return effect.ID == action.ID })
	})
	return err
}
