package main

import (
	"context"
	"fmt"

	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
)

func init() { schema.RegisterName[*conversation]("conversation") }

type graph = compose.Graph[*conversation, *conversation]

func addNode(g *graph, id string, do func(*conversation)) {
	check(g.AddLambdaNode(id, compose.InvokableLambda(func(_ context.Context, c *conversation) (*conversation, error) {
		do(c)
		return c, nil
	})))
}

func addBranch(g *graph, from string, choose func(*conversation) string, targets ...string) {
	ends := map[string]bool{}
	for _, target := range targets {
		ends[target] = true
	}
	check(g.AddBranch(from, compose.NewGraphBranch(func(_ context.Context, c *conversation) (string, error) {
		return choose(c), nil
	}, ends)))
}

func einoRoute() job {
	g := compose.NewGraph[*conversation, *conversation]()
	for _, end := range []string{"done", "lost"} {
		addNode(g, end, func(c *conversation) { c.Said = append(c.Said, end) })
		check(g.AddEdge(end, compose.END))
	}
	following := "done"
	for i := routeLength - 1; i >= 0; i-- {
		next := following
		following = nodeID(i)
		addNode(g, nodeID(i), func(c *conversation) { c.At++ })
		addBranch(g, nodeID(i), func(c *conversation) string {
			if passes(i, c.Variables) {
				return next
			}
			return "lost"
		}, next, "lost")
	}
	check(g.AddEdge(compose.START, nodeID(0)))
	runner := must(g.Compile(context.Background(), compose.WithMaxRunSteps(2*routeLength)))
	return func() error {
		c, err := runner.Invoke(context.Background(), newConversation())
		if err != nil {
			return err
		}
		return checkRoute(c.Said[0], c.At)
	}
}

func ringIDs() (ids []string) {
	for i := range ringSize {
		ids = append(ids, nodeID(i))
	}
	return ids
}

// einoTurns is eino at its cheapest: the program holds the state between turns,
// and a turn is one run through one branch and one node.
func einoTurns() job {
	g, ids := compose.NewGraph[*conversation, *conversation](), ringIDs()
	for i, id := range ids {
		addNode(g, id, func(c *conversation) { c.speak(i) })
		check(g.AddEdge(id, compose.END))
	}
	addBranch(g, compose.START, func(c *conversation) string { return ids[c.At] }, ids...)
	runner := must(g.Compile(context.Background()))
	return func() (err error) {
		c := newConversation()
		for turn := 0; turn <= turnsInCall; turn++ {
			if turn > 0 {
				c.hear(messages[turn-1])
			}
			c, err = runner.Invoke(context.Background(), c)
			if err != nil {
				return err
			}
			if err := checkSentence(turn, c.Said[len(c.Said)-1]); err != nil {
				return err
			}
		}
		return nil
	}
}

type memoryStore map[string][]byte

func (s memoryStore) Get(_ context.Context, id string) ([]byte, bool, error) {
	stored, found := s[id]
	return stored, found, nil
}

func (s memoryStore) Set(_ context.Context, id string, stored []byte) error {
	s[id] = stored
	return nil
}

// einoSavedTurns stops after each node, which writes a checkpoint, and resumes
// from that with the next message.
func einoSavedTurns() job {
	g, ids := compose.NewGraph[*conversation, *conversation](), ringIDs()
	var message, said string
	for _, id := range ids {
		addNode(g, id, func(c *conversation) {
			if message != "" {
				c.hear(message)
			}
			said = c.speak(c.At)
		})
	}
	for i, id := range ids {
		addBranch(g, id, func(c *conversation) string { return ids[(c.At+1)%ringSize] }, id, ids[(i+1)%ringSize], compose.END)
	}
	check(g.AddEdge(compose.START, ids[0]))
	store := memoryStore{}
	runner := must(g.Compile(context.Background(), compose.WithCheckPointStore(store), compose.WithInterruptAfterNodes(ids)))
	return func() error {
		clear(store)
		start := newConversation()
		for turn := 0; turn <= turnsInCall; turn++ {
			message = ""
			if turn > 0 {
				message = messages[turn-1]
			}
			_, err := runner.Invoke(context.Background(), start, compose.WithCheckPointID("call"))
			if _, stopped := compose.ExtractInterruptInfo(err); !stopped {
				return fmt.Errorf("turn %d did not stop at a checkpoint: %w", turn, err)
			}
			if err := checkSentence(turn, said); err != nil {
				return err
			}
			start = nil // every later turn comes from the store
		}
		return nil
	}
}
