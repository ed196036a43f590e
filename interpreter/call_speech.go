package interpreter

import "strings"

// A playback follows the agent's text on its way to the host.
type playback struct {
	// streamed is the latest line so far, and streamedID its ID.
	streamed   strings.Builder
	streamedID int
	// given is the end of what the host has read.
	given position
}

func (c *Call) say(piece Update) {
	piece.Kind = UpdateText
	piece.Wait, c.watch.unsaid = c.watch.unsaid, nil
	c.queue = append(c.queue, piece)
	c.owed = true
	c.quiet = false
	if c.streamedID != piece.ID {
		c.streamed.Reset()
		c.streamedID = piece.ID
	}
	if !piece.Last {
		c.streamed.WriteString(piece.Text)
	}
}

func (c *Call) noteGiven(update Update) {
	if update.Kind != UpdateText {
		return
	}
	if c.given.Line != update.ID {
		c.given = position{Line: update.ID}
	}
	c.given.Offset += len(update.Text)
	c.session.state.Unsaid = nil
}

// withStreamed completes an interruption at an offset into a line that the
// model is still writing, whose text the session does not have.
func (c *Call) withStreamed(in Input) Input {
	if in.Kind == InputInterrupted && in.ID != 0 {
		in.Text = ""
		if c.reply != nil && c.reply.id == in.ID && c.streamedID == in.ID {
			in.Text = firstBytes(c.streamed.String(), min(in.Offset, maxTurnBytes))
		}
	}
	return in
}

// snapshot copies the session, with the place from which its lines have not reached the host.
func (c *Call) snapshot() *Session {
	session := c.session.Clone()
	session.state.Unsaid = c.unsaid()
	return session
}

func (c *Call) unsaid() *position {
	for _, update := range c.queue {
		switch {
		case update.Kind != UpdateText || update.Text == "":
		case c.reply != nil && c.reply.id == update.ID: // an unfinished line is asked for again
		case c.given.Line == update.ID:
			return new(c.given)
		default:
			return &position{Line: update.ID}
		}
	}
	return c.session.state.Unsaid
}

// sayUnsaid gives out the lines that a saved call still had to give.
func (c *Call) sayUnsaid() {
	from := c.session.state.Unsaid
	if from == nil {
		return
	}
	c.given = *from
	for _, m := range c.session.state.History {
		if rest := m.Agent[len(from.of(m)):]; rest != "" {
			c.say(Update{ID: m.ID, Text: rest, Speech: (*Speech)(c.session.node.Speech), Last: true})
		}
	}
}
