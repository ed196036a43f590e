package diff

// A Page is a report in the words of [Report.Text], for something else to lay out.
type Page struct {
	Summary     string       `json:"summary"`
	Changes     []PageChange `json:"changes"`
	Unreachable []string     `json:"unreachable"`
}

// A PageChange is one edited value. Node is "" for the flow's own.
type PageChange struct {
	Node    string  `json:"node"`
	Name    string  `json:"name"`
	Heading string  `json:"heading"`
	Pieces  []Piece `json:"pieces"`
}

// A Piece is text that was kept, removed or added.
type Piece struct {
	Fate string `json:"fate"`
	Text string `json:"text"`
}

var fateNames = map[fate]string{kept: "kept", removed: "removed", added: "added"}

// Page returns the report's changes, and what they make unreachable.
func (r *Report) Page() Page {
	page := Page{Summary: r.summary(), Changes: []PageChange{}, Unreachable: []string{}}
	for _, change := range r.Changes {
		e := change.entry()
		shown := PageChange{Node: change.Node, Name: change.Name, Heading: e.heading(oneLine), Pieces: []Piece{}}
		for _, piece := range e.spans {
			shown.Pieces = append(shown.Pieces, Piece{fateNames[piece.fate], piece.text})
		}
		page.Changes = append(page.Changes, shown)
	}
	for _, unreachable := range r.Unreachable {
		page.Unreachable = append(page.Unreachable, unreachable.line(oneLine))
	}
	return page
}
