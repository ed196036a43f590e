package ahead

import (
	"context"
	"slices"
	"sync"

	"github.com/callflow/callflow/nodes"
)

// An Asker answers the questions of one conversation. A question may be asked
// while an earlier one, which has been cancelled, is still on its way out.
type Asker struct {
	budget  *Budget
	workers sync.WaitGroup

	mu sync.Mutex
	// asked counts the questions. Only the latest may change what is kept.
	asked   int
	ready   map[key]nodes.ModelReply
	guesses map[key]*flight
}

// NewAsker returns an asker that, without a budget, starts no request on a guess.
func NewAsker(budget *Budget) *Asker {
	if budget != nil && budget.ways < 1 {
		budget = nil
	}
	return &Asker{budget: budget, guesses: map[key]*flight{}}
}

// An inquiry is one question on its way through an asker.
type inquiry struct {
	*Asker
	number int
	model  nodes.Model
	point  Point
}

// Ask is [nodes.Model.Complete] for the question that a session waits at.
func (a *Asker) Ask(ctx context.Context, model nodes.Model, p Point, onText func(string)) (nodes.ModelReply, error) {
	if err := ctx.Err(); err != nil { // it must not pass for the latest
		return nodes.ModelReply{}, err
	}
	a.mu.Lock()
	a.asked++
	q := inquiry{a, a.asked, model, p}
	a.mu.Unlock()

	reply, known := q.knownAnswer()
	var err error
	if !known {
		reply, err = q.request(ctx, onText)
	}
	if a.budget != nil {
		q.learn(reply, err)
	}
	return reply, err
}

// Close cancels the guesses that are left, and waits for them. No Ask may be under way.
func (a *Asker) Close() {
	a.mu.Lock()
	a.keepGuesses(nil)
	a.ready = nil
	a.mu.Unlock()
	a.workers.Wait()
}

// whileLatest runs change under the lock, unless a newer question has come.
func (q inquiry) whileLatest(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.number == q.asked {
		change()
	}
}

func (q inquiry) knownAnswer() (reply nodes.ModelReply, known bool) {
	if !asksForValues(q.point.Request()) {
		return foregone(q.point)
	}
	question := questionOf(q.point)
	q.whileLatest(func() {
		reply, known = q.ready[question]
		delete(q.ready, question)
	})
	return reply, known
}

func (q inquiry) request(ctx context.Context, onText func(string)) (nodes.ModelReply, error) {
	q.whileLatest(func() { q.ready = nil })
	var sent folding
	var reply nodes.ModelReply
	var err error
	if q.budget == nil {
		sent = fold(q.point)
		reply, err = q.model.Complete(ctx, stableFirst(sent.request), onText)
	} else {
		sent, reply, err = q.requestWithGuesses(ctx, onText)
	}
	if err != nil {
		return reply, err
	}
	reply, answers := sent.unfold(reply)
	q.whileLatest(func() { q.ready = answers })
	return reply, nil
}

// requestWithGuesses takes up the request if it was guessed, and starts those that may follow it.
func (q inquiry) requestWithGuesses(ctx context.Context, onText func(string)) (folding, nodes.ModelReply, error) {
	streams, spoke := onText != nil, false
	passOn := func(piece string) {
		if !spoke { // any later request will hold these words, and so differ from its guess
			q.whileLatest(func() { q.keepGuesses(nil) })
		}
		spoke = true
		if streams {
			onText(piece)
		}
	}
	current := q.takeGuess()
	guessed := current != nil
	if !guessed {
		current = q.start(ctx, fold(q.point), streams)
	}
	if !guessed || !current.hasEnded() { // or there is nothing left to guess at
		q.guessAhead(ctx, current.folding)
	}
	reply, err := current.follow(ctx, passOn)
	heard := spoke && streams
	if err != nil && guessed && !heard && ctx.Err() == nil { // a guess gets no retries
		reply, err = q.start(ctx, current.folding, streams).follow(ctx, passOn)
	}
	if ctx.Err() == nil && err != nil {
		q.budget.note(err)
	}
	return current.folding, reply, err
}

func (q inquiry) takeGuess() (taken *flight) {
	question := questionOf(q.point)
	q.whileLatest(func() {
		taken = q.guesses[question]
		delete(q.guesses, question)
	})
	if taken != nil && taken.hasFailed() {
		return nil
	}
	return taken
}

func (q inquiry) start(ctx context.Context, sent folding, streams bool) *flight {
	ctx, cancel := context.WithCancel(ctx)
	f := newFlight(sent, cancel)
	q.workers.Go(func() {
		defer cancel()
		f.run(ctx, q.model, stableFirst(sent.request), streams)
	})
	return f
}

// guessAhead leaves the likeliest next requests under way, and no others.
func (q inquiry) guessAhead(ctx context.Context, sent folding) {
	wanted := plan(q.point, sent, &q.budget.odds, q.budget.ways)
	q.whileLatest(func() {
		q.keepGuesses(wanted)
		for _, next := range wanted {
			if q.guesses[next.question] == nil && ctx.Err() == nil && q.budget.acquire() {
				q.guesses[next.question] = q.startGuess(ctx, next.folding)
			}
		}
	})
}

// startGuess outlives ctx, which ends with the present question.
func (q inquiry) startGuess(ctx context.Context, sent folding) *flight {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	f := newFlight(sent, cancel)
	request := new(*stableFirst(sent.request))
	request.Speculative = true
	q.workers.Go(func() {
		defer cancel()
		defer q.budget.release()
		f.run(ctx, q.model, request, request.Purpose.Speaks())
		if ctx.Err() == nil {
			q.budget.note(f.err)
		}
	})
	return f
}

// keepGuesses cancels all but the wanted ones. The caller holds the lock.
func (a *Asker) keepGuesses(wanted []candidate) {
	for question, f := range a.guesses {
		if !slices.ContainsFunc(wanted, func(p candidate) bool { return p.question == question }) {
			f.cancel()
			delete(a.guesses, question)
		}
	}
}

// learn counts which way the call went, and drops the guesses if no question follows.
func (q inquiry) learn(reply nodes.ModelReply, err error) {
	var outcome Outcome
	if err == nil {
		outcome = q.point.After(reply)
		q.budget.odds.add(q.point, outcome.Move)
	}
	if outcome.Next == nil || outcome.Spoke {
		q.whileLatest(func() { q.keepGuesses(nil) })
	}
}
