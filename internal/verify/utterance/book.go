package utterance

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/callflow/callflow/flow"
	"github.com/callflow/callflow/internal/adapter/disk"
	"github.com/callflow/callflow/internal/core/document"
)

// FileName is the book's, in the folder of the scenarios.
const FileName = "gen.words.yaml"

const (
	formatVersion = 1
	heading       = `# What the caller says in the generated scenarios; a model wrote it. Change "says" or
# "values" and run gen again, or delete an entry for gen --model to write it anew.
# Comments are not kept.
`
)

var entryKeys = []string{"at", "means", "misses", "gives", "invents", "says", "values"}

// A purpose is what a line must do. Turns with the same purpose share their line.
type purpose struct {
	node string
	// means are conditions that the words meet; misses is one that they come close to.
	means  []string
	misses string
	// gives holds the values that the path needs, as text, and invents names those that the words choose.
	gives   *document.Node
	invents []string
}

func (p purpose) key() string {
	var given []string
	for _, field := range cmp.Or(p.gives, document.Object()).Fields {
		given = append(given, field.Key+"="+field.Value.String())
	}
	return fmt.Sprintf("%q %q %q %q %q", p.node, p.means, p.misses, slices.Sorted(slices.Values(given)), slices.Sorted(slices.Values(p.invents)))
}

// A line is the caller's words, and the values in them.
type line struct {
	says   string
	values *document.Node
}

// A Book holds the lines of one folder. It forgets none, so those of an edge that comes back are still there.
type Book struct {
	// Path is the file's.
	Path string
	// Added counts the lines that are new since it was opened.
	Added int

	purposes []purpose
	lines    map[string]*line
}

// OpenBook reads a folder's book, which is empty if there is no file. A fault in it comes as [flow.Problems].
func OpenBook(folder string) (*Book, error) {
	b := &Book{Path: filepath.Join(folder, FileName), lines: map[string]*line{}}
	data, err := document.ReadFile(disk.Open, b.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	} else if err != nil {
		return nil, err
	}
	r := &document.Reader{File: b.Path}
	if root := r.Parse(data); root != nil && r.Expect(root, document.Map, "a file of words") {
		b.read(r, root)
	}
	// The reader's one warning is for words that a # cut off.
	var problems flow.Problems
	for _, problem := range r.Problems() {
		problem.Severity = document.Error
		problems = append(problems, flow.Problem(problem))
	}
	if problems != nil {
		return nil, problems
	}
	b.Added = 0
	return b, nil
}

func (b *Book) read(r *document.Reader, root *document.Node) {
	if version := r.Float(root, "version"); version != nil && *version != formatVersion {
		r.Errorf(root.Get("version").Pos, "version", "this callflow reads words of version %d only", formatVersion)
		return
	}
	r.Unknown(root, []string{"version", "lines"}, r.Errorf)
	for _, entry := range r.Maps(root, "lines") {
		r.Unknown(entry, entryKeys, r.Errorf)
		p := purpose{
			node: r.Required(entry, "at", "a line"), means: r.Texts(entry, "means"), misses: r.Text(entry, "misses"),
			gives: r.Map(entry, "gives"), invents: r.Texts(entry, "invents"),
		}
		if b.lines[p.key()] != nil {
			r.Errorf(entry.Pos, "duplicate-line", "an earlier line is for the same turn; keep one of them")
		}
		b.add(p, &line{r.Required(entry, "says", "a line"), r.Map(entry, "values")})
	}
}

// IsEmpty reports whether the book has no line.
func (b *Book) IsEmpty() bool { return len(b.lines) == 0 }

func (b *Book) find(c *cue) *line { return b.lines[c.key()] }

func (b *Book) add(p purpose, said *line) {
	b.purposes = append(b.purposes, p)
	b.lines[p.key()] = said
	b.Added++
}

// Save writes the file, if the book has new lines.
func (b *Book) Save() error {
	if b.Added == 0 {
		return nil
	}
	entries := document.ListOf()
	for _, p := range b.purposes {
		entries.Items = append(entries.Items, entryOf(p, b.lines[p.key()]))
	}
	root := document.Object().With("version", document.Scalar(fmt.Sprint(formatVersion))).With("lines", entries)
	style := document.YAMLStyle{Block: func(_ string, value *document.Node) bool { return value == root || value.Get("says") != nil }}
	if err := os.MkdirAll(filepath.Dir(b.Path), 0o777); err != nil {
		return err
	}
	return disk.Write(b.Path, append([]byte(heading), style.Write(root)...), 0o666)
}

func entryOf(p purpose, said *line) *document.Node {
	entry := document.Object().With("at", document.Text(p.node)).With("means", listOf(p.means)).With("misses", document.Text(p.misses)).
		With("gives", p.gives).With("invents", listOf(p.invents)).With("says", document.Text(said.says)).With("values", said.values)
	return entry.Filter(func(field document.Field) bool { return field.Value.String() != "" })
}

func listOf(texts []string) *document.Node {
	if len(texts) == 0 {
		return nil
	}
	list := document.ListOf()
	for _, text := range texts {
		list.Items = append(list.Items, document.Text(text))
	}
	return list
}
