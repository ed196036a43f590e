package knowledge

import (
	"database/sql"
	"errors"
	"regexp"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // its FTS5 ranks by BM25
)

const maxTerms = 64

// An index holds passages, to be found by their words and perhaps by their meaning.
type index struct {
	passages []passage
	words    *sql.DB
	meanings
}

func newIndex(passages []passage) (*index, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // the connection is the database
	x := &index{passages: passages, words: db}
	if err := x.fill(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return x, nil
}

func (x *index) fill() error {
	tx, err := x.words.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.Exec(`CREATE VIRTUAL TABLE passages USING fts5(title, text, content='', tokenize='porter unicode61 remove_diacritics 2')`); err != nil {
		return err
	}
	insert, err := tx.Prepare(`INSERT INTO passages (rowid, title, text) VALUES (?, ?, ?)`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for i, p := range x.passages {
		if _, err := insert.Exec(i, spaced(p.file+" "+p.title), spaced(p.text)); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func (x *index) close() {
	x.stopEmbedding()
	_ = x.words.Close()
}

var (
	// unspaced are the scripts that put no space between words. Each character counts as one.
	unspaced = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]`)
	term     = regexp.MustCompile(`[\p{L}\p{N}\p{M}]+`)
)

func spaced(text string) string { return unspaced.ReplaceAllString(text, " $0 ") }

// byWords quotes each word, so that nothing a caller says is FTS5's syntax.
func (x *index) byWords(query string, count int) (found []passage, err error) {
	terms := term.FindAllString(spaced(strings.ToLower(query)), -1)
	terms = slices.Compact(slices.Sorted(slices.Values(terms[max(0, len(terms)-maxTerms):])))
	if len(terms) == 0 {
		return nil, nil
	}
	match := `"` + strings.Join(terms, `" OR "`) + `"`
	rows, err := x.words.Query(`SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 2, 1), rowid LIMIT ?`, match, count)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var i int
		if err := rows.Scan(&i); err != nil {
			return nil, err
		}
		found = append(found, x.passages[i])
	}
	return found, rows.Err()
}
