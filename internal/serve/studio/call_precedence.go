package studio

import (
	"context"
	"sync"
)

// A precedence puts what the person does to a test call, such as hanging up, before what the server would do by itself.
type precedence struct {
	mutex   sync.Mutex
	claims  int
	giveWay context.CancelFunc
}

// claim stops the work under way, and lets none begin until release.
func (p *precedence) claim() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.claims++
	if p.giveWay != nil {
		p.giveWay()
	}
}

func (p *precedence) release() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.claims--
}

// allows reports whether work may begin, which giveWay stops.
func (p *precedence) allows(giveWay context.CancelFunc) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.giveWay = giveWay
	return p.claims == 0
}
